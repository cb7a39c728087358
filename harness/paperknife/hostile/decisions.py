"""Bodies of a decision, none of which says yes. REVIEW stands for the real review."""

_VALUES = ("null", '"false"', '"no"', '""', "0", "-1", "[]", "[false]", "{}", '{"value": false}')
MALFORMED_DECISIONS = (
    *(f'{{"approve": {value}, "review": REVIEW}}' for value in _VALUES),
    *('{"review": REVIEW}', '{"approved": false, "review": REVIEW}', "{}", "null", "", "[]"),
    '{"approve": false, "Approve": true, "review": REVIEW}',
    '{"review": REVIEW, "approve": fal',
)
