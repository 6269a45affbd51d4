"""The one module here that is not generated."""

from typing import BinaryIO
from urllib.parse import parse_qsl, urlsplit

from .api.audio import post_audio_upload
from .api.uploads import put_uploads_upload_id
from .client import AuthenticatedClient
from .models import Error, Uploaded, UploadLink, UploadRequest
from .types import File


def upload(client: AuthenticatedClient, file: BinaryIO) -> Error | Uploaded | None:
    """Sends a recording or an image."""
    link = post_audio_upload.sync(client=client, body=UploadRequest())
    if not isinstance(link, UploadLink):
        return link
    signed = dict(parse_qsl(urlsplit(link.upload_url).query))
    return put_uploads_upload_id.sync(
        link.upload_id, client=client, body=File(file), expires=int(signed["expires"]), signature=signed["signature"]
    )
