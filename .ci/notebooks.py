"""Executes notebooks through the rbfront kernel, and fails on anything that a reader would see as broken.

    python .ci/notebooks.py [--save] NOTEBOOK...

`--save` writes the outputs back. A cell tagged `plot` must show a figure.
"""

import argparse
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

import nbformat
from jupyter_client.asynchronous.client import AsyncKernelClient
from nbclient import NotebookClient

# One cell for each way of being broken, with the words that must report it.
BROKEN = [
    ('let x: u8 = "text";', [], "an error"),
    ("rbfront::prelude::linear_grid(0.0, 1.0, 0)?", [], "at least one point"),
    ("1 + 1", ["plot"], "no plot"),
]


def execute(notebook: Any, folder: Path) -> None:
    resources = {"metadata": {"path": str(folder)}}
    options: dict[str, Any] = {
        "kernel_name": "rbfront",
        "allow_errors": True,
        "record_timing": False,
        "startup_timeout": 300,
    }
    client = NotebookClient(notebook, timeout=600, resources=resources, coalesce_streams=True, **options)

    async def collect_late_text(cell: Any, **_: object) -> None:
        """evcxr forwards printed text from another thread, at times only after it has declared the cell done."""
        assert isinstance(client.kc, AsyncKernelClient)
        with suppress(Empty):
            while True:
                message = await client.kc.get_iopub_msg(timeout=0.5)
                if message["msg_type"] == "stream":
                    cell.outputs.append(nbformat.v4.output_from_msg(message))

    client.on_cell_executed = collect_late_text
    client.execute()


def fault(cell: Any) -> str | None:
    for output in cell.outputs:
        if output.output_type == "error":
            return f"an error: {output.evalue}"
        # evcxr reports a failed `?`, and a panic, as success; only standard error shows them.
        if output.output_type == "stream" and output.name == "stderr":
            return f"standard error says: {output.text.strip()}"
    has_plot = any("image/svg+xml" in output.get("data", {}) for output in cell.outputs)
    return "no plot" if "plot" in cell.metadata.get("tags", []) and not has_plot else None


def check_the_check() -> None:
    """Shows that each kind of fault is caught, and that none of them costs the user a variable."""
    broken = [nbformat.v4.new_code_cell(source, metadata={"tags": tags}) for source, tags, _ in BROKEN]
    before, after = nbformat.v4.new_code_cell("let kept = 7;"), nbformat.v4.new_code_cell("assert_eq!(kept, 7);")
    notebook = nbformat.v4.new_notebook(cells=[before, *broken, after])
    execute(notebook, Path.cwd())
    for cell, (source, _, words) in zip(notebook.cells[1:-1], BROKEN, strict=True):
        if words not in (fault(cell) or ""):
            raise SystemExit(f"the check missed a fault in `{source}`: it found {fault(cell)}")
        print(f"caught, as it should be: {fault(cell)}")
    if lost := fault(notebook.cells[-1]):
        raise SystemExit(f"a variable was lost: {lost}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--save", action="store_true")
    parser.add_argument("notebooks", nargs="+", type=Path)
    arguments = parser.parse_args()
    faults = []
    for path in arguments.notebooks:
        notebook = nbformat.read(path, as_version=4)
        execute(notebook, path.parent)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        faults += [f"{path}, code cell {n}: {found}" for n, cell in enumerate(code, 1) if (found := fault(cell))]
        print(f"{path}: ran {len(code)} cells", flush=True)
        if arguments.save:
            nbformat.write(notebook, path)
    if faults:
        raise SystemExit("\n".join(faults))
    check_the_check()


if __name__ == "__main__":
    main()
