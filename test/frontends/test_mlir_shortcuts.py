"""The parser's shortcuts read what xDSL's own ways do."""

import random

import pytest
from xdsl.parser import Parser
from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRTokenKind

from xdsl_npu.dialects.context import create_context
from xdsl_npu.frontends.mlir import ModelParser
from xdsl_npu.frontends.mlir_tokens import QuickLexer

PIECES = [*"0019xe._$%-<>[](){}:,=#!/é \n\t", "0x", "//", "->", '"a"', "f32", "%12"]


def tokens_of(lexer):
    tokens = []
    try:
        while (token := lexer.lex()).kind is not MLIRTokenKind.EOF:
            tokens.append((token.kind, token.span.start, token.span.end))
    except ParseError as error:
        tokens.append((error.msg, error.span.start))
    return tokens


def test_the_quick_lexer_gives_the_same_tokens():
    chance = random.Random(0)
    for _ in range(2000):
        text = Input("".join(chance.choices(PIECES, k=8)), "")
        assert tokens_of(QuickLexer(text)) == tokens_of(MLIRLexer(text)), text.content


def parsed(text):
    return ModelParser(create_context(), text, "", 1).parse_attribute()


@pytest.mark.parametrize(
    "text",
    [
        "dense<[[1, -128], [127, 0]]> : tensor<2x2xi8>",
        "dense<[255, 1]> : tensor<2xi8>",
        "dense<[007, 255]> : tensor<2xui8>",
        "dense<[18446744073709551615]> : tensor<1xui64>",
        "dense<[-7, 7]> : tensor<2xi4>",
        "dense<[1, 2]> : tensor<2xf32>",
        "dense<[1, 2]> : vector<2xindex>",
        "[tensor<2x3xi8>, tensor<2x3xi8>, tensor<2x3xi16>]",
    ],
)
def test_constants_and_types_are_the_same(text):
    assert parsed(text) == Parser(create_context(), text).parse_attribute()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dense<[[1, 2], [3]]> : tensor<2x2xi8>", "inconsistent ranks"),
        ("dense<[1, 2]> : tensor<1x2xi8>", "of shape"),
        ("dense<[1, 2]> : tensor<?xi8>", "static shape"),
        ("dense<[1, 2]> : i8", "tensor type"),
        ("dense<[-1]> : tensor<1xui8>", "non-negative|out of range"),
        ("dense<[256]> : tensor<1xi8>", "out of range"),
    ],
)
def test_a_wrong_constant_is_refused(text, message):
    with pytest.raises(Exception, match=message):
        parsed(text)
