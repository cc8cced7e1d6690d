"""Uses the rbfront kernel as a person would, mistakes and all, and checks what it answers and what it keeps.

python .ci/kernel.py
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import zmq
from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.manager import KernelManager
from jupyter_client.session import Session

PATIENCE = 300
START = """use rbfront::prelude::*;
let data = Builtin::Concrete.samples()?;
let fitted = AutoFit::from(ThreeStep::new(3)).fit(&data)?;"""
BEGUN = 'println!("begun");'
JUPYTER = """import sys
from jupyter_client.manager import KernelManager
manager = KernelManager(kernel_name="rbfront", connection_file="kernel.json")
manager.start_kernel()
print(manager.provisioner.pid, flush=True)
sys.stdin.read()"""


@dataclass
class Result:
    status: str = ""
    printed: str = ""
    error: str = ""
    shown: dict[str, str] = field(default_factory=dict)
    kinds: set[str] = field(default_factory=set)


def process_id(manager: KernelManager) -> int:
    return int(vars(manager.provisioner)["pid"])


def processes(kernel: int) -> dict[int, str]:
    """The names of the living processes of a kernel, which Jupyter makes the leader of a POSIX session."""
    found = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            name, _, rest = status.read_text().partition("(")[2].rpartition(")")
            state, _parent, _group, leader, *_ = rest.split()
            if int(leader) == kernel and state != "Z":
                found[int(status.parent.name)] = name
    return found


def sockets(kernel: int, protocol: str) -> list[list[str]]:
    """The rows of a table in /proc/net that belong to a kernel."""
    held = set()
    for process in processes(kernel):
        with suppress(OSError):
            held |= {os.readlink(file) for file in Path(f"/proc/{process}/fd").iterdir()}
    rows = [line.split() for line in Path("/proc/net", protocol).read_text().splitlines()[1:]]
    return [row for row in rows if f"socket:[{row[6 if protocol == 'unix' else 9]}]" in held]


def wait_until(condition: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)


def kill_all(kernel: int) -> None:
    for process in processes(kernel):
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)


class KernelCase(unittest.TestCase):
    manager: KernelManager
    client: BlockingKernelClient

    @classmethod
    def launch(cls, stderr: Any = None, **options: Any) -> KernelManager:
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        manager = KernelManager(kernel_name="rbfront", connection_file=f"{folder}/kernel.json", **options)
        manager.start_kernel(cwd=folder, stderr=stderr, env=os.environ | {"TMPDIR": folder})
        cls.addClassCleanup(kill_all, process_id(manager))
        cls.addClassCleanup(manager.shutdown_kernel)
        return manager

    @classmethod
    def connect(cls, **options: Any) -> None:
        cls.manager = cls.launch(**options)
        cls.client = cls.manager.client()
        cls.client.start_channels()
        cls.addClassCleanup(cls.client.stop_channels)
        cls.client.wait_for_ready(timeout=PATIENCE)

    def execute(self, code: str, silent: bool = False) -> Result:
        """A cell that prints `begun` is interrupted."""
        result = Result()

        def hear(message: dict[str, Any]) -> None:
            content = message["content"]
            result.printed += content.get("text", "")
            result.error += "\n".join(content.get("traceback", []))
            result.shown |= content.get("data", {})
            result.kinds.add(message["msg_type"])
            if content.get("text") == "begun\n":
                self.manager.interrupt_kernel()

        reply = self.client.execute_interactive(code, silent=silent, output_hook=hear, timeout=PATIENCE)
        result.status = reply["content"]["status"]
        return result

    def succeed(self, code: str) -> Result:
        result = self.execute(code)
        self.assertEqual(result.status, "ok", result.error)
        return result

    def refuse(self, code: str, words: str) -> Result:
        result = self.execute(code)
        self.assertEqual(result.status, "error")
        self.assertIn(words, result.error)
        return result

    def ask_control(self, kind: str) -> Any:
        self.client.control_channel.send(self.client.session.msg(kind))
        return self.client.get_control_msg(timeout=PATIENCE)["content"]

    def assert_all_end(self, kernel: int) -> None:
        wait_until(lambda: not processes(kernel), 10)
        self.assertEqual(processes(kernel), {})


class Cells(KernelCase):
    """These share one kernel."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.connect()

    def setUp(self) -> None:
        self.succeed(START)

    def assert_kept(self) -> None:
        self.succeed("assert_eq!((data.rows(), fitted.best()?.units()), (1030, 3));")

    def test_an_interrupt_stops_long_work_and_keeps_all_variables(self) -> None:
        for work in [
            "Reproduce::new().run()?",
            "let fitted = loop { AutoFit::new().fit(&data)?.at_most(1)?; if false { break fitted.clone() } };",
            'Study::new().table(data).methods(&["auto", "forest"]).run()?',
        ]:
            self.refuse(BEGUN + work, "Your variables are kept")
            self.assert_kept()

    def test_code_that_does_not_answer_is_killed_and_the_loss_is_named(self) -> None:
        result = self.refuse(BEGUN + "std::thread::sleep(std::time::Duration::from_secs(1000));", "killed")
        self.assertRegex(result.error, "lost: .*data.*fitted")

    def test_a_cell_that_fails_leaves_the_old_values(self) -> None:
        for code, words in [
            ('let data = Samples::read("absent.csv", "y")?; let fitted = AutoFit::new().fit(&data)?;', "absent.csv"),
            ('let data = 1; let fitted = "text"; assert!(data > 1, "too few");', "too few"),
            ('let data = Some(data).filter(|data| data.rows() < 9).ok_or("consumed")?;', "consumed"),
            ('let data: u8 = "text";', "mismatched types"),
        ]:
            self.assertNotIn("\x1b", self.refuse(code, words).error)
            self.assert_kept()

    def test_an_interrupt_of_the_compiler_spoils_no_cell(self) -> None:
        self.interrupt_the_compiler(times=8)

    def interrupt_the_compiler(self, times: int) -> None:
        """At even steps through the time that a cell takes, however fast the machine is."""
        earlier = "(1..=data.rows()).map(|n| n.to_string()).collect::<String>().len()"
        started = time.monotonic()
        self.succeed(earlier)
        seconds = time.monotonic() - started
        for step in range(1, times + 1):
            self.client.execute(f'format!("{{:?}}", vec![data.rows(); {step}]).len()')
            time.sleep(seconds * step / (times + 1))
            self.ask_control("interrupt_request")
            reply = self.client.get_shell_msg(timeout=PATIENCE)["content"]
            self.assertTrue(reply["status"] == "ok" or "Your variables are kept." in reply["traceback"], reply)
            self.assertEqual(self.succeed(earlier).shown, {"text/plain": "3013"})

    def test_a_failure_in_the_middle_of_a_line_keeps_the_text_and_the_variables(self) -> None:
        for failure, words in [('"x".parse::<u8>()?;', "invalid digit"), ('assert!(new > 1, "too few");', "too few")]:
            self.assertEqual(self.refuse('let new = 1; print!("reading... ");' + failure, words).printed, "reading... ")
            self.assert_kept()
        result = self.refuse(BEGUN + 'let new = 1; print!("fitting... "); Reproduce::new().run()?;', "are kept")
        self.assertIn("fitting... ", result.printed)
        self.assert_kept()

    def test_a_result_in_the_middle_of_a_line_keeps_the_text(self) -> None:
        own = """struct Own; impl Own {
            fn evcxr_display(&self) { println!("EVCXR_BEGIN_CONTENT text/plain\\n2\\nEVCXR_END_CONTENT") } }"""
        for code in ['print!("RMSE is 4.2 "); 1+1', own + 'print!("RMSE is 4.2 "); Own.evcxr_display();']:
            result = self.succeed(code)
            self.assertEqual((result.printed, result.shown), ("RMSE is 4.2 ", {"text/plain": "2"}))
        # While a type of the user's shows itself, the other tests' results would take evcxr's way and not ours.
        self.succeed("struct Own;")

    def test_output_that_is_not_utf8_costs_nothing(self) -> None:
        for stream in ["stdout", "stderr"]:
            result = self.succeed(f'std::io::Write::write_all(&mut std::io::{stream}(), b"caf\\xe9\\n")?;')
            self.assertEqual(result.printed, "caf\ufffd\n")
        self.assert_kept()

    def test_an_unused_result_that_failed_is_an_error(self) -> None:
        self.succeed('let model = fitted.best()?.clone(); model.save("m.json"); let _ = model.save("m.json/m.json");')
        self.refuse('model.save("m.json/m.json"); let after = 7;', '`model.save("m.json/m.json")` failed: cannot write')
        self.succeed('assert_eq!((Model::load("m.json")?.units(), after), (3, 7));')
        result = self.refuse(
            """for text in ["é", "1", "y"] { text.parse::<u8>(); }
            { use std::io::Write; writeln!(&mut [0_u8; 1][..], "too long"); }
            { #[derive(Debug)] struct Odd(u8); fn odd() { Err::<(), _>(Odd(3)); } odd(); }
            { struct Mute; Err::<(), _>(Mute); }""",
            "failed 2 times, first with: invalid digit",
        )
        for words in ["failed to write whole buffer", "failed: Odd(3)", "an error of type"]:
            self.assertIn(words, result.error)

    def test_a_panic_is_told_in_one_line_wherever_it_is_raised(self) -> None:
        """evcxr always sets RUST_BACKTRACE."""
        for code, error in [
            ('assert!(std::env::var("RUST_BACKTRACE").is_err(), "plain");', "plain"),
            ("ndarray::Array1::<f64>::ones(2).dot(&ndarray::Array1::<f64>::ones(3));", r".* \(at .*ndarray.*\)"),
        ]:
            result = self.refuse(code, "panicked")
            self.assertRegex(result.error, f"^The cell panicked: {error}$")
            self.assertEqual(result.printed, "")
        result = self.succeed('let _ = std::thread::spawn(|| panic!("aside")).join();')
        self.assertEqual(result.printed, "A thread panicked: aside\n")

    def test_a_silent_cell_runs_and_broadcasts_only_the_status(self) -> None:
        loud = 'println!("out"); eprintln!("err");'
        for code, status in [(loud + "let quiet = 5; quiet", "ok"), (loud + '"x".parse::<u8>()?;', "error")]:
            result = self.execute(code, silent=True)
            self.assertEqual((result.status, result.kinds), (status, {"status"}))
        self.assertEqual(self.succeed("quiet").shown, {"text/plain": "5"})

    def test_the_control_channel_describes_the_kernel_as_the_shell_does(self) -> None:
        described = self.ask_control("kernel_info_request")
        self.assertEqual(described, self.client.kernel_info(reply=True)["content"])
        self.assertLessEqual({"protocol_version", "implementation", "implementation_version", "banner"}, {*described})
        self.assertEqual(described["language_info"]["file_extension"], ".rs")

    def test_the_heartbeat_echoes(self) -> None:
        with self.manager.connect_hb() as heart:
            heart.send_multipart([b"any", b"\xff bytes"])
            self.assertTrue(heart.poll(PATIENCE * 1000, zmq.POLLIN))
            self.assertEqual(heart.recv_multipart(), [b"any", b"\xff bytes"])

    def test_a_value_that_cannot_be_cloned_is_kept_unless_it_is_consumed(self) -> None:
        self.succeed("struct Only(u8); let mut only = Only(1);")
        self.refuse('let only = Only("x".parse()?);', "invalid digit")
        self.succeed("only.0 += 1; assert_eq!(only.0, 2);")
        self.refuse('drop(only); "x".parse::<u8>()?;', "cannot be cloned: only")
        self.assert_kept()

    def test_a_failure_stops_the_cells_behind_it(self) -> None:
        self.succeed("let mut runs = 0;")
        queue = [self.client.execute(code) for code in ["linear_grid(0.0, 1.0, 0)?;", "runs += 1;", "runs += 1;"]]
        replies = [self.client.get_shell_msg(timeout=PATIENCE) for _ in queue]
        self.assertEqual([reply["content"]["status"] for reply in replies], ["error", "aborted", "aborted"])
        self.succeed("assert_eq!(runs, 0);")

    def test_values_show_themselves(self) -> None:
        self.assertIn("A model of strength", self.succeed("fitted.best()").shown["text/html"])
        self.assertIn("<table>", self.succeed("data.to_frame()?").shown["text/html"])
        self.assertEqual(self.succeed("vec![1, 2]").shown, {"text/plain": "[1, 2]"})
        self.assertLess(len(self.succeed("vec![0.5; 100_000]").shown["text/plain"]), 2500)
        self.assertEqual(self.succeed('for n in 0..500 { println!("{n}"); }').printed.split(), [*map(str, range(500))])

    def test_tab_and_help_offer_only_what_can_be_used(self) -> None:
        offered = {name.split("(")[0] for name in self.client.complete("fitted.", reply=True)["content"]["matches"]}
        self.assertLessEqual({"best", "at_most_bytes", "to_frame"}, offered)
        self.assertFalse(offered & {"samples", "picks", "chosen", "gathered", "evcxr_display"})
        self.assertIn("rbfront::fit", self.client.inspect("fitted.best(", reply=True)["content"]["data"]["text/plain"])

    def test_values_of_polars_ndarray_and_linfa_are_kept(self) -> None:
        self.succeed("""let frame = data.to_frame()?.sort(["age"], Default::default())?;
                        let ages = frame.column("age")?.f64()?.clone();
                        let x = ndarray::Array2::<f64>::ones((3, 2)).t().to_owned();
                        let dataset = linfa::Dataset::new(x.clone(), x.column(0).to_owned());""")
        self.succeed("assert_eq!((frame.height(), ages.get(0), dataset.records.nrows()), (1030, Some(1.0), 2));")

    def test_with_a_crate_of_the_users_own(self) -> None:
        """It comes after all other cells, since cargo builds every cell from then on."""
        self.succeed(':dep itoa = "1"\nlet digits = itoa::Buffer::new().format(data.rows()).to_owned();')
        self.refuse('let digits = "x".parse::<u8>()?;', "invalid digit")
        self.assertEqual(self.succeed("digits").shown, {"text/plain": '"1030"'})
        self.refuse('print!("reading... "); digits.parse::<u8>();', "failed: number too large")
        self.interrupt_the_compiler(times=2)
        self.assert_kept()

    def test_without_the_control_channel_it_still_shuts_down(self) -> None:
        """It comes last."""
        self.client.shell_channel.send(self.client.session.msg("shutdown_request", {"restart": True}))
        reply = self.client.get_shell_msg(timeout=10)
        self.assertEqual((reply["msg_type"], reply["content"]), ("shutdown_reply", {"status": "ok", "restart": True}))
        self.assert_all_end(process_id(self.manager))


class OtherSettings(KernelCase):
    """These share a kernel with Unix sockets and another signature."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.connect(transport="ipc", session=Session(signature_scheme="hmac-sha512"))

    def test_a_cell_runs_and_no_other_user_can_connect(self) -> None:
        self.assertEqual(self.succeed("1 + 1").shown, {"text/plain": "2"})
        kernel = process_id(self.manager)
        self.assertEqual(sockets(kernel, "tcp"), [])
        paths = {row[7] for row in sockets(kernel, "unix") if len(row) > 7}
        inner = [path for path in paths if not path.startswith(self.manager.ip)]
        self.assertEqual([os.path.exists(path) for path in inner], [False] * 5)

    def test_a_panic_is_an_error_in_a_cleared_kernel_too(self) -> None:
        result = self.refuse(':clear\nprint!("reading... "); panic!("plain");', "The cell panicked: plain")
        self.assertEqual(result.printed, "reading... ")

    def test_sigterm_ends_a_running_cell_and_what_it_started(self) -> None:
        """It comes last."""
        kernel = process_id(self.manager)
        self.client.execute('std::process::Command::new("sleep").arg("1000").status().is_ok()')
        wait_until(lambda: "sleep" in processes(kernel).values(), PATIENCE)
        self.assertIn("sleep", processes(kernel).values())
        os.kill(kernel, signal.SIGTERM)
        self.assert_all_end(kernel)


class Starts(KernelCase):
    """These do not wait until their kernels are ready."""

    def await_evcxr(self, kernel: int) -> None:
        wait_until(lambda: "evcxr_jupyter" in processes(kernel).values(), PATIENCE)
        self.assertIn("evcxr_jupyter", processes(kernel).values())

    def test_nothing_outlives_a_killed_jupyter(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        command, settings, pipe = [sys.executable, "-c", JUPYTER], os.environ | {"TMPDIR": folder}, subprocess.PIPE
        with subprocess.Popen(command, cwd=folder, env=settings, stdin=pipe, stdout=pipe) as jupyter:
            assert jupyter.stdout
            kernel = int(jupyter.stdout.readline())
            self.addCleanup(kill_all, kernel)
            self.await_evcxr(kernel)
            jupyter.kill()
            self.assert_all_end(kernel)

    def test_nothing_outlives_a_killed_relay(self) -> None:
        kernel = process_id(self.launch())
        self.await_evcxr(kernel)
        os.kill(kernel, signal.SIGKILL)
        self.assert_all_end(kernel)

    def test_a_signature_that_it_cannot_make_is_refused(self) -> None:
        log = self.enterContext(tempfile.TemporaryFile("w+"))
        self.assert_all_end(process_id(self.launch(stderr=log, session=Session(signature_scheme="hmac-md5"))))
        log.seek(0)
        self.assertIn("cannot sign with hmac-md5", log.read())


if __name__ == "__main__":
    unittest.main()
