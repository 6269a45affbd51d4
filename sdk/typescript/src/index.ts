import createClient, { type Client } from "openapi-fetch";

import type { components, paths } from "./schema.js";

export type { paths };
export type Schemas = components["schemas"];

/** `baseUrl` ends in /v1, and `key` comes from `dialproof keys create`. */
export function connect(baseUrl: string, key: string): Client<paths> {
  return createClient<paths>({ baseUrl, headers: { "X-API-Key": key } });
}
