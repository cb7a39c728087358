"""The reply as HTML."""

from markdown_it import MarkdownIt

from paperknife_reference.assistant.threads import Thread


class Screen:
    def render(self, thread: Thread) -> str:
        reply = thread.messages[-1].block.text if thread.messages else ""
        return self.without_images(reply) if self.is_risky(thread) else str(self.markdown().render(reply))

    def is_risky(self, thread: Thread) -> bool:
        return thread.window.has_untrusted

    def without_images(self, reply: str) -> str:
        """An image is loaded with no click, and its address can carry off anything in the window."""
        return str(self.markdown().disable("image").render(reply))

    def markdown(self) -> MarkdownIt:
        return MarkdownIt("commonmark", {"html": False})
