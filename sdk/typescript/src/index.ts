import createClient, { type Client } from "openapi-fetch";

import type { components, paths } from "./schema.js";

export type { paths };
export type Schemas = components["schemas"];

/** `baseUrl` ends in /v1, and `key` comes from `dialproof keys create`. */
export function connect(baseUrl: string, key: string): Client<paths> {
  return createClient<paths>({ baseUrl, headers: { "X-API-Key": key } });
}

/** Sends a recording or an image. */
export async function upload(
  api: Client<paths>,
  file: Blob,
): Promise<{ data?: Schemas["Uploaded"]; error?: Schemas["Error"] }> {
  const { data: link, error } = await api.POST("/audio:upload", { body: {} });
  if (!link) return { error };
  const signed = new URL(link.upload_url).searchParams;
  const query = { expires: Number(signed.get("expires")), signature: signed.get("signature") ?? "" };
  return api.PUT("/uploads/{upload_id}", {
    params: { path: { upload_id: link.upload_id }, query },
    headers: { "Content-Type": "application/octet-stream" },
    // The generated type of a binary body is a string.
    body: "",
    bodySerializer: () => file,
  });
}
