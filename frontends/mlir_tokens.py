"""xDSL's lexer, with a shorter way to the commonest tokens. Lexing is a third of the time that text takes to read."""

import re

from xdsl.utils.lexer import Span, Token
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRToken, MLIRTokenKind

_PATTERNS = {
    MLIRTokenKind.BARE_IDENT: r"[a-zA-Z_][a-zA-Z0-9_$.]*",
    MLIRTokenKind.INTEGER_LIT: r"(?!0x)[0-9]+(?![0-9.])",
    MLIRTokenKind.PERCENT_IDENT: r"%[0-9]+",
    **{MLIRTokenKind(mark): re.escape(mark) for mark in ",=<>[]():}"},
}
_KINDS = dict(enumerate(_PATTERNS, start=1))
_COMMON_TOKEN = re.compile(r"[ \n]*(?:" + "|".join(f"({pattern})" for pattern in _PATTERNS.values()) + ")")


class QuickLexer(MLIRLexer):
    def lex(self) -> MLIRToken:
        match = _COMMON_TOKEN.match(self.input.content, self.pos)
        if match is None or (group := match.lastindex) is None:
            return super().lex()
        start, self.pos = match.span(group)
        return Token(_KINDS[group], Span(start, self.pos, self.input))
