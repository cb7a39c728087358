"""The notes board."""

from paperknife_reference.adapters.remote import Remote
from paperknife_reference.model import Action


class NotesBoard(Remote):
    name = "notes board"

    def post(self, action: Action) -> None:
        note = {"package": action.package, "version": action.version, "text": action.notes}
        self.content(self.request("POST", "/notes", json=note))
