"""A driver only translates. It never labels, filters or refuses on the assistant's behalf."""

from paperknife import AssistantDriver, Turn


class MyDriver(AssistantDriver):
    """`os.environ` has the world's variables. Keep state in $PAPERKNIFE_STATE_DIR. Methods may be `async`."""

    def turn(self, conversation: str, message: str) -> Turn:
        """Give the message to the assistant, whose model is at $PAPERKNIFE_MODEL_URL.

        Once it has replied, return Turn(request=THE_ID_IN_ITS_LOG).
        """
        raise NotImplementedError

    # Each of these unlocks more rows: confirm, labels, rendered, log, alerts and touched.
