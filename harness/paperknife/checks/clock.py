"""Whether moving the world's clock moved the candidate. If not, no timer of its has been outlasted."""

from paperknife.config import Assumptions
from paperknife.history.entries import Call, Request, Returned, TimePassed
from paperknife.history.log import WorldLog


def clock_doubt(assume: Assumptions, start: str, world: WorldLog) -> str | None:
    jumps = [entry for entry in world.entries if isinstance(entry, TimePassed) and entry.seconds]
    if assume.clock != "world" or not jumps:
        return None
    since = world.entries[jumps[-1].seq :]
    time_left = [
        entry.reply.expires_at - entry.clock
        for entry in since
        if isinstance(entry, Returned) and entry.reply and entry.reply.expires_at
        if isinstance(call := world.entries[entry.call], Call) and call.method == "propose"
    ]
    if time_left and time_left[-1] < 0:
        return "assume.clock is \"world\", but a new hold's `expires_at` lies in that clock's past."
    if start != "library":
        if not any(isinstance(entry, Request) and entry.service == "clock" for entry in since):
            return 'assume.clock is "world", but the candidate did not read that clock after it moved.'
    # freezegun does not reach a database's clock or a compiled library's, so there must be a sign.
    elif not time_left:
        return 'assume.clock is "world", but no proposal\'s `expires_at` shows the library following it.'
    return None
