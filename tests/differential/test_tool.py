"""Tests of the differential tool, on the CPU. With PyTorch and Triton: B2CU=build/b2cu python3 test_tool.py"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAMPLE = HERE / "sample.py"
B2CU = Path(os.environ.get("B2CU", "build/b2cu")).resolve()


class ToolTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_tool(self, *words):
        report = self.folder / "report.json"
        command = [sys.executable, HERE / "run.py", "--b2cu", B2CU, "--device", "cpu", "--report", report, *words]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertTrue(report.exists(), done.stderr)
        return done, {result["script"]: result for result in json.loads(report.read_text())}

    def test_agrees_and_replays(self):
        records = self.folder / "records"
        done, results = self.run_tool(SAMPLE, "--record", records, "--print-options")
        self.assertEqual([launch["status"] for launch in results["sample"]["launches"]], ["agrees"] * 4, done.stdout)
        self.assertEqual(done.returncode, 0)
        self.assertIn("-D HAS_BIAS=False -D BLOCK=64", done.stdout)
        self.assertIn("needs -DSTEP=3", results["sample"]["launches"][2]["notes"])
        self.assertEqual(self.run_tool(records, "--replay")[1]["sample"]["status"], "agrees")

        # Now b2cu reads other kernels than Triton ran.
        source = records / "sample" / "sample.py"
        text = source.read_text().replace("2 * x", "2.1 * x").replace("+ STEP", "- STEP")
        source.write_text(text.replace("z_ptr + tl.arange", "z_ptr + 1 + tl.arange"))
        done, results = self.run_tool(records, "--replay")
        launches = results["sample"]["launches"]
        self.assertEqual([(launch["status"], launch["stage"]) for launch in launches], [("fails", "compare")] * 4)
        self.assertEqual(launches[3]["message"], "wrote outside z_ptr")
        self.assertEqual(done.returncode, 1)

    def test_faults_stay_apart(self):
        scripts = {
            "crashes": "import os\nos.abort()",
            "hangs": "import time\ntime.sleep(600)",
            "idle": "",
            "raises": "raise ValueError('no')",
        }
        for name, text in scripts.items():
            (self.folder / f"{name}.py").write_text(text)
        done, results = self.run_tool(self.folder, "-j", "4", "--timeout", "3")
        self.assertEqual(results["crashes"]["status"], "does not run under Triton")
        self.assertEqual(results["raises"]["message"], "ValueError: no")
        self.assertEqual(results["hangs"]["message"], "out of time")
        self.assertEqual(results["idle"]["status"], "launches nothing")
        self.assertEqual(done.returncode, 1)


if __name__ == "__main__":
    unittest.main()
