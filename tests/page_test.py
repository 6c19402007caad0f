"""Opens the programs' pages in headless Chromium, wide and narrow, and inspects what is laid out.

Usage: page_test.py SVM_BENCH. It ends with 77, for a skip, where there is no Chromium.
"""

import html
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

SOURCE = Path(__file__).resolve().parent.parent
PROGRAM = sys.argv.pop(1)
CHROMIUM = shutil.which("chromium")
AWKWARD = '</text></svg><img src=x onerror="document.title=1"> &amp; é ' + "W" * 90

# A page allows no script, so this one looks at it through a frame of the width under test.
INSPECTOR = """<!DOCTYPE html><iframe src="page.html" style="width:%dpx;height:800px"></iframe>
<script>onload = () => {
  const page = frames[0].document;
  const all = (selector, root = page) => [...root.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
                         Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const within = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 &&
                           a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
  all("details").forEach(details => details.open = true);
  const found = {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    foreign: all("script, img, link, iframe, [src], [href], [onerror]").length,
    headings: all("h2").map(heading => heading.textContent),
    captions: all("figcaption").map(caption => caption.textContent),
    columns: new Set(all("figure").map(figure => box(figure).left)).size,
    smallest: Math.min(...all("text").map(text => box(text).height)),
    outside: all("text, rect, circle, path").filter(e => !within(box(e), box(e.closest("svg"))))
                                            .map(e => e.outerHTML),
    clashes: all("svg").flatMap(svg => all("text", svg).filter((a, i, texts) =>
      texts.slice(0, i).some(b => meet(box(a), box(b))))).map(text => text.textContent),
    bars: all('svg[aria-label="stored"] rect').map(bar => box(bar).width),
    whiskers: all('svg[aria-label="stored"] path').map(whisker => whisker.getBBox().width),
    overview: all('svg[aria-label^="Speed-up"] text').map(text => text.textContent),
    speedups: all('svg[aria-label^="Speed-up"] rect').map(bar => bar.getBBox().width),
    facts: all("dd").map(fact => fact.textContent),
    table: all("td").map(cell => cell.textContent),
    points: all('svg[aria-label="roofline"] circle').length,
    cells: all("path > title").map(title => title.textContent),
    note: page.querySelector(".note").textContent,
    failed: all("td.bad").map(cell => [cell.textContent, cell.title]),
  };
  document.body.textContent = "FOUND" + JSON.stringify(found);
};</script>"""


class Pages(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def compare(self, reports, width):
        outputs = ["--html", self.folder / "page.html", "--svg", self.folder / "chart.svg"]
        subprocess.run([PROGRAM, "-q", "--compare", *reports, *outputs], check=True)
        return self.inspect(width)

    def inspect(self, width):
        inspector = self.folder / "inspector.html"
        inspector.write_text(INSPECTOR % width)
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
        flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        flags += [f"--user-data-dir={self.folder}/profile", "--dump-dom", inspector.as_uri()]
        run = subprocess.run([CHROMIUM, *flags], capture_output=True, text=True, timeout=120)
        printed = re.search(r"FOUND(\{.*\})</body>", run.stdout)
        self.assertTrue(printed, run.stderr)
        found = json.loads(html.unescape(printed[1]))
        for fault in ("overflow", "foreign", "outside", "clashes"):
            self.assertFalse(found[fault], fault)
        self.assertGreater(found["smallest"], 9)
        return found

    def test_real_reports_fit_a_desk_and_a_phone(self):
        reports = sorted((SOURCE / "bench/reports").glob("quick-*.json"))
        results = [json.loads(path.read_text())["devices"][0]["results"] for path in reports]
        for width, columns in ((1280, 3), (360, 1)):
            found = self.compare(reports, width)
            self.assertEqual(found["columns"], columns)
            self.assertEqual(found["headings"], ["Workloads", "Scaling", "Roofline", "All results"])
            self.assertEqual(found["points"], sum(map(len, results)))
            self.assertIn("training rbf, 128 features", found["captions"])

    def test_names_stay_text_and_bars_follow_the_times(self):
        report = json.loads((SOURCE / "tests/fixtures/0.1/bench.json").read_text())
        card = report["devices"][1]
        card |= dict.fromkeys(("name", "device", "driver", "compiler"), AWKWARD)
        card["results"][2]["reason"] = report["suite"]["name"] = AWKWARD
        path = self.folder / "report.json"
        path.write_text(json.dumps(report))
        found = self.compare([path], 360)
        self.assertIn(f"B:\xa0{AWKWARD}", found["captions"])
        self.assertIn("2.00x (1.96-2.04)", found["facts"])
        self.assertEqual(found["failed"], [["failed", AWKWARD]])
        self.assertAlmostEqual(found["bars"][1] / found["bars"][0], 4, delta=0.02)
        chart = "".join(ElementTree.parse(self.folder / "chart.svg").getroot().itertext())
        self.assertIn(AWKWARD[:40], chart)

    def test_a_difference_within_the_spread_is_not_drawn_as_a_speed_up(self):
        report = json.loads((SOURCE / "tests/fixtures/0.1/bench.json").read_text())
        host, card = (device["results"] for device in report["devices"])
        host[0] |= {"seconds": 5, "repeats": 1}
        host[1]["spread"], card[1]["spread"] = 1, 3
        path = self.folder / "report.json"
        path.write_text(json.dumps(report))
        found = self.compare([path], 360)
        for place in ("overview", "table"):
            self.assertIn("no measurable difference (0.50-32.0)", found[place])
            self.assertIn("no measurable difference (too few runs)", found[place])
        self.assertIn("2.00 ms ±300%", found["table"])
        self.assertEqual(found["speedups"][1:4:2], [0, 0])
        # In runs a second, the whiskers span 62.5 to 250, and 125 to 2000.
        self.assertAlmostEqual(found["whiskers"][1] / found["whiskers"][0], 10, delta=0.1)

    def test_a_tuning_is_drawn_with_its_choice(self):
        data = shutil.copy(SOURCE / "data/diabetes.train", self.folder / "<b>&amp;.txt")
        command = [Path(PROGRAM).with_name("svm-tune"), "-q", "-s", "3", data, "/dev/null"]
        printed = subprocess.check_output(
            [*command, "--html", self.folder / "page.html"], text=True
        )
        flags = printed.strip()
        for width in (1280, 360):
            found = self.inspect(width)
            self.assertEqual((found["headings"], found["note"]), ([flags], str(data)))
            errors = {cell.split(": ")[0]: float(cell.split(": ")[1]) for cell in found["cells"]}
            # A smoother setting may win within the noise.
            self.assertLess(errors[flags], 1.05 * min(errors.values()))

    def test_predictions_are_drawn_for_a_regression_and_for_classes(self):
        data, model = SOURCE / "data/penguins.csv", self.folder / "model"
        train, predict = (Path(PROGRAM).with_name(name) for name in ("svm-train", "svm-predict"))
        for training, predicting, captions in (
            ("-s 3 --label body_mass_g", "--interval 0.9", ["body_mass_g"]),
            ("--label island", "-b 1", ["ROC", "Calibration"]),
        ):
            subprocess.check_call([train, "-q", "-b", "1", *training.split(), data, model])
            flags = ["-q", *predicting.split(), "--html", self.folder / "page.html"]
            subprocess.check_call([predict, *flags, data, model, "/dev/null"])
            for width in (1280, 360):
                self.assertEqual(self.inspect(width)["captions"], captions)


if not CHROMIUM:
    print("This machine has no Chromium")
    sys.exit(77)
unittest.main()
