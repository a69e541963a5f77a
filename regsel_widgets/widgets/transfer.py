"""Files into and out of the browser."""

import base64
import io
import mimetypes
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets as w

from regsel_widgets.data.read import SUFFIXES
from regsel_widgets.errors import InputError
from regsel_widgets.extension import upload_limit
from regsel_widgets.widgets.controls import Form, sized
from regsel_widgets.widgets.parts import Text, row, show_if

DOWNLOAD_MB = 50


class FilePicker(w.VBox):
    """A box for a path and an upload button. Either calls `read`, guarded by `form`."""

    def __init__(self, form: Form, read: Callable[[Any], object], *extra: w.Widget) -> None:
        self._form, self._read, limit = form, read, upload_limit()
        self.path = w.Combobox(description="Path", continuous_update=False, **sized("Path", 340))
        self.path.placeholder = "type a path, then Enter"
        # The plug-in reads the limit from this class, and stops a larger file in the page.
        self.upload = w.FileUpload(
            accept=",".join(SUFFIXES), description="Upload", _dom_classes=[f"rw-upload-{limit}"]
        )
        form.on_edit(self.path, self._typed)
        form.on_edit(self.upload, self._uploaded)
        hint = f"CSV, text, Excel, Parquet or LAS. Open a file of over {limit} MB by its path."
        super().__init__([row(self.path, self.upload, *extra), Text(hint, style="quiet")])

    def _typed(self, path: str) -> None:
        if path.strip():
            self._read(path.strip().strip('"'))  # Windows copies a path with quotes around it.

    def _uploaded(self, files: tuple[Any, ...]) -> None:
        if files:
            upload = io.BytesIO(files[0]["content"])
            upload.name = files[0]["name"]
            with self._form.mirroring():
                self.upload.value, self.path.value = (), ""
            self._read(upload)


class Download(w.HTML):
    """A link that holds its file, which works in JupyterLab and Voilà alike."""

    def __init__(self) -> None:
        super().__init__()
        self.clear()

    def clear(self) -> None:
        self.file: tuple[str, bytes] | None = None
        self.value = ""
        show_if(False, self)

    def offer(self, name: str, content: bytes) -> None:
        if len(content) > DOWNLOAD_MB * 10**6:
            raise InputError(
                f"{name} is over the {DOWNLOAD_MB} MB that a download may have. Save it from "
                "Python: the Code button shows how to get the model."
            )
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        address = f"data:{kind};base64,{base64.b64encode(content).decode()}"
        self.file, name = (name, content), escape(name)
        link = f'class="rw-download" download="{name}" href="{address}"'
        self.value = f"<a {link}>Download {name}</a>"
        show_if(True, self)
