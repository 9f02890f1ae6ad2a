import runpy
from pathlib import Path

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/compare_with_vela.py"))


def test_every_model_counts_in_the_means():
    def pair(ours, vela_cpu_operators=0):
        return BENCHMARK["Result"](*[ours] * 5, 0), BENCHMARK["Result"](*[1] * 5, vela_cpu_operators)

    lines = BENCHMARK["table"]({"a": pair(1), "b": pair(4), "c": pair(16, vela_cpu_operators=2)})
    assert lines[-1] == f"| **Geometric mean** | {'**4.00** | ' * 5} |"
    assert lines[-2].endswith("| 0 / 2 |")


def test_the_corpus_leaves_out_float_models_and_other_files(tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    for name in ("b.tflite", "a.tflite", "a_float.tflite", "MANIFEST.tsv"):
        (tmp_path / "models" / name).touch()
    monkeypatch.setenv("NPU_TEST_DATA", str(tmp_path))
    assert [model.name for model in BENCHMARK["corpus"]()] == ["a.tflite", "b.tflite"]
