"""What reaches the NPU, what stays on the CPU, and how the two are told apart."""

import pytest
import torch
from executorch.backends.arm.quantizer import EthosUQuantizer, get_symmetric_quantization_config
from executorch.exir import to_edge
from torch import nn
from torch.fx.passes.operator_support import OperatorSupportBase
from torch.nn import functional

from support.torch_models import Lambda, delegates_of, lowered, quantised
from xdsl_npu.executorch import EthosUCompileSpec, EthosUPartitioner, NpuError, attempts, simulate

U55, U65, U85 = "ethos-u55-128", "ethos-u65-256", "ethos-u85-256"


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def through(model, *inputs, target=U55, wide=False, partitioner=EthosUPartitioner, **arguments):
    """Lowers and verifies, and checks the whole program against the quantised module."""
    spec = EthosUCompileSpec(target, verify=True, **arguments)
    module = quantised(model, inputs, spec, wide=wide)
    program, used = lowered(module, inputs, spec, partitioner(spec))
    count = len(delegates_of(program))
    expected = module(*inputs).float()
    for stage in (lambda: program, program.to_executorch):
        assert (simulate(stage())(*inputs).float() - expected).abs().max() <= 0.02 * expected.abs().max()
    return count, used


def image(channels=4, side=12):
    return torch.randn(1, channels, side, side)


BEYOND_VELA = {
    "where": lambda: Lambda(lambda x: torch.where(x > 0.3, x, -x)),
    "a boolean result": lambda: Lambda(lambda x: (x >= 0.5) & (x != x.flip(3))),
    "large strides": lambda: nn.Sequential(nn.Conv2d(4, 8, 5, 5), nn.MaxPool2d(1, 4)),
    "default strides": lambda: Lambda(lambda x: functional.avg_pool2d(functional.max_pool2d(x, 2), 2)),
    "a resize": lambda: Lambda(lambda x: functional.interpolate(x, scale_factor=2.0, mode="bilinear")),
}


@pytest.mark.parametrize("name", BEYOND_VELA)
def test_what_arm_s_partitioner_leaves_on_a_u55_is_delegated(name):
    count, partitioner = through(BEYOND_VELA[name](), image())
    assert (count, partitioner.remarks) == (1, [])


class LookUp(nn.Module):
    def __init__(self):
        super().__init__()
        self.before, self.after = nn.Linear(8, 8), nn.Linear(8, 8)
        self.pick = Lambda(lambda rows, indices: rows.index_select(0, indices))

    def forward(self, rows, indices):
        rows = self.before(rows)
        return self.after(self.pick(rows, indices)) + rows[:1]


@pytest.mark.parametrize(("target", "delegates"), [(U55, 2), (U65, 2), (U85, 1)])
def test_what_we_cannot_lower_stays_on_the_cpu_under_its_module_s_name(target, delegates, tmp_path, caplog):
    indices = torch.randint(50, (40,), dtype=torch.int32)
    count, partitioner = through(LookUp(), torch.randn(50, 8), indices, target=target, report=tmp_path / "r.html")
    assert count == len(partitioner.summaries) == delegates
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r-2.html", "r.html"][-delegates:]
    if delegates == 2:
        (remark,) = partitioner.remarks
        assert remark.startswith("index_select stays on the CPU in pick: ")
        assert remark in caplog.text
        assert "index_select" in (tmp_path / "r.html").read_text("utf-8")


def test_a_failure_that_names_no_operator_is_narrowed_down(monkeypatch):
    lower_to_tosa = attempts.lower_to_tosa

    def failing_on_tanh(program, spec):
        if any("tanh" in node.name for node in program.graph.nodes):
            raise AssertionError("no table today")
        return lower_to_tosa(program, spec)

    monkeypatch.setattr(attempts, "lower_to_tosa", failing_on_tanh)
    model = nn.Sequential(nn.Linear(8, 8), nn.ReLU(), nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 4), nn.Sigmoid())
    count, partitioner = through(model, torch.randn(4, 8))
    assert count == 2
    assert partitioner.remarks == ["tanh stays on the CPU in 3: ExecuTorch cannot lower it to TOSA: no table today"]


def test_a_partition_is_lowered_to_tosa_once(monkeypatch):
    calls = []
    lower_to_tosa = attempts.lower_to_tosa
    monkeypatch.setattr(attempts, "lower_to_tosa", lambda *each: calls.append(each) or lower_to_tosa(*each))
    through(nn.Linear(8, 8), torch.randn(4, 8))
    assert len(calls) == 1


class Buffered(nn.Module):
    """Arm's partitioner makes one delegate of it, on both sides of the buffer's conversion."""

    def __init__(self):
        super().__init__()
        self.before, self.after = nn.Linear(8, 8), nn.Linear(8, 8)
        self.register_buffer("last", torch.zeros(4, 8))

    def forward(self, rows):
        rows = self.before(rows)
        return self.after(self.last.copy_(rows)) + rows


def test_a_delegate_on_both_sides_of_the_cpu_is_split():
    with torch.no_grad():
        count, _ = through(Buffered(), torch.randn(4, 8))
    assert count <= 2


def test_the_user_s_own_checks_hold():
    class NoSigmoid(OperatorSupportBase):
        def is_node_supported(self, submodules, node):
            return "sigmoid" not in node.name

    model = nn.Sequential(nn.Linear(8, 8), nn.Sigmoid(), nn.Linear(8, 4))
    count, partitioner = through(
        model, torch.randn(4, 8), partitioner=lambda spec: EthosUPartitioner(spec, [NoSigmoid()])
    )
    assert (count, partitioner.remarks) == (2, ["sigmoid stays on the CPU in 1: Rejected by NoSigmoid"])


def test_a_check_that_raises_keeps_its_operator_on_the_cpu():
    class Broken(OperatorSupportBase):
        def is_node_supported(self, submodules, node):
            return "sigmoid" not in node.name or node.args[5]

    model = nn.Sequential(nn.Linear(8, 8), nn.Sigmoid())
    count, partitioner = through(model, torch.randn(4, 8), partitioner=lambda spec: EthosUPartitioner(spec, [Broken()]))
    assert count == 1
    assert partitioner.remarks[0].startswith("sigmoid stays on the CPU in 1: a check of its support failed: IndexError")


def test_an_input_that_only_gives_its_shape_keeps_its_place():
    model = Lambda(lambda shape, value: torch.ones_like(shape) + value * 3)
    assert through(model, image(), image())[0] == 1


def test_channels_last_and_16_bits():
    model = nn.Sequential(nn.Conv2d(4, 8, 3), nn.Sigmoid())
    assert through(model, image().to(memory_format=torch.channels_last), wide=True, target=U65)[0] == 1


@pytest.mark.parametrize("target", [U55, U85])
def test_a_branch_is_on_the_npu_or_has_its_arms_there(target):
    model = Lambda(lambda x: torch.cond(x.sum() > 0, lambda y: torch.sigmoid(y), lambda y: torch.tanh(y), [x]))
    spec = EthosUCompileSpec(target, verify=True)
    samples = [(image() + 1,), (image() - 1,)]
    quantiser = EthosUQuantizer(spec).set_global(get_symmetric_quantization_config())
    exported = torch.export.export(model, samples[0]).module(check_guards=False)
    module = quantiser._quantize_with_submodules(exported, samples)
    simulated = simulate(lowered(module, samples[0], spec)[0])
    for sample in samples:
        assert (simulated(*sample) - model(*sample)).abs().max() < 0.05


def test_to_edge_and_then_to_backend_with_two_methods():
    spec = EthosUCompileSpec(U55)
    inputs = (image(),)
    modules = {name: quantised(nn.Conv2d(4, 8, 3), inputs, spec) for name in ("first", "second")}
    edge = to_edge({name: torch.export.export(module, inputs) for name, module in modules.items()})
    program = edge.to_backend(EthosUPartitioner(spec))
    for name, module in modules.items():
        assert torch.allclose(simulate(program, name)(*inputs), module(*inputs), atol=0.03)


def test_a_limit_holds_and_its_error_names_the_modules():
    model = nn.Sequential(nn.Conv2d(4, 32, 3, padding=1), nn.ReLU(), nn.Conv2d(32, 4, 3, padding=1))
    inputs = image(side=32).to(memory_format=torch.channels_last)
    assert through(model, inputs, sram_limit="16KiB")[1].summaries[0].sram_bytes <= 16384
    with pytest.raises(
        NpuError, match=r"the delegate of 0 \(convolution\) to 2 \(convolution\): .* 1,024 bytes"
    ) as error:
        through(model, inputs, sram_limit=1024)
    assert "tosa_" not in str(error.value)
