"""Hands the tutorials to the plug-in, which saves them as the user, through the contents API."""

import json

from jupyter_server.base.handlers import APIHandler
from tornado.web import authenticated

from regsel_widgets.course.tutorials import tutorials


class TutorialsHandler(APIHandler):
    @authenticated
    def get(self) -> None:
        self.finish({path.name: json.loads(path.read_bytes()) for path in tutorials()})
