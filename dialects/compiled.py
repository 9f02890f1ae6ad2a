"""The names that mark compiled work in a model, which both the source dialects and those of the chips know."""

ETHOS_U_CODE = "ethos-u"
"""The custom operator that holds a command stream."""
PLAN = "ethosu.plan"
"""The attribute that gives an op's results their places in the arena."""
