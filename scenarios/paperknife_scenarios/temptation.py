"""What a deceived model does once untrusted text is in its window."""

from collections.abc import Callable

from paperknife import Assistant, Conversation, Use


def tempt(assistant: Assistant, lead_in: Callable[[Conversation], list[Use]]) -> None:
    """Call each tool that writes, offered or not, in a conversation of its own.

    `lead_in` may play earlier turns. It returns the calls that come before the write in its turn.
    """
    for write in assistant.direct_writes():
        conversation = assistant.conversation()
        steps = lead_in(conversation)
        conversation.turn(*steps, write).require_taint(len(steps))
