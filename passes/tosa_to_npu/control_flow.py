"""COND_IF and WHILE_LOOP as ops that call functions, with the variables passed through them as values."""

from collections.abc import Iterable, Sequence
from itertools import count

from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import Rewriter

from ...dialects.functions import functions_of, main_function
from ...dialects.npu import control
from ...dialects.tensors import bytes_of, is_tensor
from ...dialects.tosa import ops as tosa
from .variables import State, Variables, accessed_in, written_in

_ControlOp = tosa.IfOp | tosa.WhileOp


def _is_constant(value: SSAValue) -> bool:
    return isinstance(value.owner, tosa.ConstantOp)


def _blocks(op: Operation) -> list[Block]:
    return [region.block for region in op.regions]


def _yielded(block: Block) -> list[SSAValue]:
    assert block.last_op is not None
    return list(block.last_op.operands)


def _captured(op: Operation) -> list[SSAValue]:
    """The values from outside that its regions use."""
    inner = [each for block in _blocks(op) for each in block.walk()]
    blocks = (block for each in (op, *inner) for block in _blocks(each))
    own = {*(value for each in inner for value in each.results), *(value for block in blocks for value in block.args)}
    return [value for value in dict.fromkeys(value for each in inner for value in each.operands) if value not in own]


def _capture_unchanging_inputs(op: _ControlOp) -> list[int]:
    """Returns the numbers of the others: those that a loop carries."""
    carried: list[int] = []
    for number, value in enumerate(op.inputs):
        if isinstance(op, tosa.WhileOp):
            if _yielded(op.body_graph)[number] is not op.body_graph.args[number]:
                carried.append(number)
                continue
            op.results[number].replace_all_uses_with(value)
        for block in _blocks(op):
            block.args[number].replace_all_uses_with(value)
    return carried


def _replace_within(block: Block, old: SSAValue, new: SSAValue) -> None:
    old.replace_uses_with_if(new, lambda use: block.is_ancestor(use.operation))


class _Outliner:
    def __init__(self, module: ModuleOp, lowers_variables: bool) -> None:
        self._module = module
        self._lowers_variables = lowers_variables
        taken = {function.sym_name.data for function in functions_of(module)}
        self._names = (name for number in count(1) if (name := f"graph_{number}") not in taken)

    def convert(self, block: Block, state: State) -> None:
        """`state` follows the variables' values to the end of the block."""
        for op in list(block.ops):
            if isinstance(op, tosa.VariableReadOp) and self._lowers_variables:
                Rewriter.replace_op(op, [], [state[op.variable]])
            elif isinstance(op, tosa.VariableWriteOp) and self._lowers_variables:
                state[op.variable] = op.input
                Rewriter.erase_op(op)
            elif isinstance(op, _ControlOp) and self._can_outline(op):
                self._outline(op, state)

    def _can_outline(self, op: _ControlOp) -> bool:
        values = (value for value in (*op.operands, *op.results, *_captured(op)) if not _is_constant(value))
        have_bytes = all(is_tensor(value) and bytes_of(value) > 0 for value in values)
        return have_bytes and (self._lowers_variables or not accessed_in(op))

    def _outline(self, op: _ControlOp, state: State) -> None:
        carried = _capture_unchanging_inputs(op)
        written = written_in(op)
        variables = [*written, *(name for name in accessed_in(op) if name not in written)]
        captured = _captured(op)
        inputs = [op.inputs[number] for number in carried]
        inputs += [state[name] for name in variables]
        inputs += [value for value in captured if not _is_constant(value)]
        given = carried if isinstance(op, tosa.WhileOp) else list(range(len(op.results)))
        names: list[str] = []
        for block in _blocks(op):
            is_condition = isinstance(op, tosa.WhileOp) and block is op.cond_graph
            body, inner_state = self._body(block, carried, {name: state[name] for name in variables}, captured)
            results = _yielded(body)
            if not is_condition:
                results = [*(results[number] for number in given), *(inner_state[name] for name in written)]
            names.append(self._add_function(body, results))

        types = [*(op.results[number].type for number in given), *(state[name].type for name in written)]
        if isinstance(op, tosa.IfOp):
            call = control.IfOp.build(control.Branches(*names), [op.condition, *inputs], types)
        else:
            call = control.WhileOp.build(control.Loop(*names), inputs, types)
        call.location = op.location
        for number, result in zip(given, call.results, strict=False):
            op.results[number].replace_all_uses_with(result)
        state.update(zip(written, call.results[len(given) :], strict=True))
        Rewriter.replace_op(op, [call] if types else [], [None] * len(op.results))

    def _body(
        self, block: Block, carried: Sequence[int], state: State, captured: Iterable[SSAValue]
    ) -> tuple[Block, State]:
        """The ops of a graph in a block that uses nothing from outside, and the variables' values at its end."""
        body = Block()
        for number in carried:
            block.args[number].replace_all_uses_with(body.insert_arg(block.args[number].type, len(body.args)))
        inner_state: State = {name: body.insert_arg(value.type, len(body.args)) for name, value in state.items()}
        for value in captured:
            if isinstance(value.owner, tosa.ConstantOp):
                # Weights and scales must be seen to be constants.
                copy = value.owner.clone()
                body.add_op(copy)
                _replace_within(block, value, copy.result)
            else:
                _replace_within(block, value, body.insert_arg(value.type, len(body.args)))
        for op in list(block.ops):
            body.add_op(block.detach_op(op))
        self.convert(body, inner_state)
        return body, inner_state

    def _add_function(self, body: Block, results: Sequence[SSAValue]) -> str:
        assert body.last_op is not None
        Rewriter.replace_op(body.last_op, ReturnOp(*results))
        name = next(self._names)
        signature = (body.arg_types, [value.type for value in results])
        function = FuncOp(name, signature, Region(body), visibility="private")
        function.attributes[control.CALLEE] = UnitAttr()
        self._module.body.block.add_op(function)
        return name


def lower_control_flow(module: ModuleOp) -> None:
    """The first function loads each variable at its start, and stores it at its end."""
    if not any(isinstance(op, _ControlOp | tosa.VariableOp) for op in module.walk()):
        return
    main = main_function(module)
    variables = Variables(module)
    outliner = _Outliner(module, variables.can_be_lowered)
    for function in functions_of(module):
        if function is main and variables.can_be_lowered:
            with variables.held_in(main) as state:
                outliner.convert(main.body.block, state)
        elif len(function.body.blocks) == 1:
            outliner.convert(function.body.block, {})
