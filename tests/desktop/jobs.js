// Twelve jobs on real applications, as a person would ask for them: the files that each starts from, and a check of
// those that it saves. jobs.long.js does them, and so can a model.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

/** As `--allow-app` takes them. */
export const APPS = ["soffice", "gnumeric", "geany", "thunar", "pcmanfm-qt", "sqlitebrowser", "meld", "idle"];

/** The folder of one job's files. */
export class Folder {
  constructor(root) {
    this.root = root;
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(path.dirname(path.join(this.root, name)), { recursive: true });
      writeFileSync(path.join(this.root, name), text);
    }
  }

  read(name) {
    return readFileSync(path.join(this.root, name), "utf8");
  }

  list(name) {
    return readdirSync(path.join(this.root, name)).sort();
  }

  run(command, ...args) {
    const env = { ...process.env, LC_ALL: "C.UTF-8", GSETTINGS_BACKEND: "memory" };
    return execFileSync(command, args, { cwd: this.root, env, encoding: "utf8", stdio: "pipe" });
  }

  writeSheet(name, lines) {
    this.write({ "Sheet1.csv": lines.join("\n") });
    this.run("ssconvert", "Sheet1.csv", name);
    rmSync(path.join(this.root, "Sheet1.csv"));
  }

  /** Its rows, with commas between the cells. */
  readSheet(name) {
    const text = this.run("ssconvert", "--export-type=Gnumeric_stf:stf_csv", name, "fd://1");
    return text.replaceAll('"', "").replace(/,+$/gm, "").trimEnd().split("\n");
  }

  unzip(name, member) {
    const code = "import sys, zipfile; sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read(sys.argv[2]))";
    return this.run("/usr/bin/python3", "-c", code, name, member);
  }

  /** The rows that the last statement gives. */
  sql(name, ...statements) {
    const code = `import json, sqlite3, sys
with sqlite3.connect(sys.argv[1]) as base: print(json.dumps([base.execute(it).fetchall() for it in sys.argv[2:]][-1]))`;
    return JSON.parse(this.run("/usr/bin/python3", "-c", code, name, ...statements));
  }
}

const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const STOCK = ["Part,Count", ...numbered(500, (number) => `P-${number},${(number * 37) % 211}`)];
const PRICES = ["Item,Price", "Tea,4.5", "Cake,12.25", "Bun,2", "Pie,9"];
const SCANS = numbered(300, (number) => `scan-${String(number).padStart(3, "0")}.txt`);
const PEOPLE = numbered(300, (number) => [number, `Person ${number}`, `Town ${number % 7}`]);

export const JOBS = {
  stock: {
    words: `In LibreOffice Calc, open stock.ods. Look up the count of part P-417 and enter that number in D1. In D2 put a
      formula that sums all the counts. Save the file.`,
    prepare: (folder) => folder.writeSheet("stock.ods", STOCK),
    check(folder) {
      const sum = STOCK.slice(1).reduce((total, line) => total + Number(line.split(",")[1]), 0);
      const [first, second, ...rest] = STOCK;
      assert.deepEqual(folder.readSheet("stock.ods"), [`${first},,${(417 * 37) % 211}`, `${second},,${sum}`, ...rest]);
      assert.match(folder.unzip("stock.ods", "content.xml"), /formula="of:=SUM/);
    },
  },
  orders: {
    words: `In LibreOffice Calc, open orders.csv. Add two rows at the end: Tea with 7, and Пирог 東京 with 2. Save it as
      orders.ods in the same folder.`,
    prepare: (folder) => folder.write({ "orders.csv": "Item,Count\nTeapot,1\nCake,3\n" }),
    check: (folder) =>
      assert.deepEqual(folder.readSheet("orders.ods"), ["Item,Count", "Teapot,1", "Cake,3", "Tea,7", "Пирог 東京,2"]),
  },
  prices: {
    words: `In LibreOffice Calc, open prices.ods. With the Sort dialog, sort the items by price, the dearest first, and keep
      the header on top. Save the file.`,
    prepare: (folder) => folder.writeSheet("prices.ods", PRICES),
    check: (folder) =>
      assert.deepEqual(folder.readSheet("prices.ods"), ["Item,Price", "Cake,12.25", "Pie,9", "Tea,4.5", "Bun,2"]),
  },
  letter: {
    words: `In LibreOffice Writer, open letter.txt. Change Monday to Friday and make that word bold. Save it as letter.odt
      in the same folder.`,
    prepare: (folder) => folder.write({ "letter.txt": "Dear Ann,\nWe meet on Monday at noon.\nYours, Bo\n" }),
    check(folder) {
      const content = folder.unzip("letter.odt", "content.xml");
      const paragraphs = content.match(/<text:p .*?<\/text:p>/g).map((it) => it.replace(/<.*?>/g, ""));
      assert.deepEqual(paragraphs, ["Dear Ann,", "We meet on Friday at noon.", "Yours, Bo"]);
      const [, style] = /style-name="(\w+)">Friday</.exec(content);
      assert.match(content, new RegExp(`style:name="${style}"[^>]*><[^>]*font-weight="bold"`));
    },
  },
  menu: {
    words: `In Gnumeric, open menu.gnumeric. Under the last item add Te at 3, and under that Total with a formula that sums
      the prices. Save the file.`,
    prepare: (folder) => folder.writeSheet("menu.gnumeric", PRICES),
    check: (folder) => assert.deepEqual(folder.readSheet("menu.gnumeric"), [...PRICES, "Te,3", "Total,30.75"]),
  },
  replace: {
    words: `In Geany, open notes.txt. With the Replace dialog, change every whole word "cat" to "dog". Then, while that
      dialog is open, change DRAFT in the text to FINAL. Save the file.`,
    prepare: (folder) => folder.write({ "notes.txt": "DRAFT\nA cat and a catalog.\nThe cat sleeps.\n" }),
    check: (folder) => assert.equal(folder.read("notes.txt"), "FINAL\nA dog and a catalog.\nThe dog sleeps.\n"),
  },
  copies: {
    words: `In Geany, open first.txt and save it as second.txt in the same folder. Then replace all the text of second.txt
      with the line Grüße 東京, and save it. first.txt must stay as it is.`,
    prepare: (folder) => folder.write({ "first.txt": "One\n" }),
    check: (folder) =>
      assert.deepEqual([folder.read("first.txt"), folder.read("second.txt").trimEnd()], ["One\n", "Grüße 東京"]),
  },
  scans: {
    words: `In Thunar, open the folder scans. Rename scan-250.txt to invoice.txt.`,
    prepare: (folder) => folder.write(Object.fromEntries(SCANS.map((name) => [`scans/${name}`, name]))),
    check(folder) {
      assert.deepEqual(folder.list("scans"), ["invoice.txt", ...SCANS.filter((name) => name !== "scan-250.txt")]);
      assert.equal(folder.read("scans/invoice.txt"), "scan-250.txt");
    },
  },
  filing: {
    words: `In PCManFM-Qt, open the folder desk. With its context menu, rename memo.txt to plan.txt. Then move it into
      archive/2026 within desk, and get there by the directory tree in the side pane.`,
    prepare: (folder) => folder.write({ "desk/memo.txt": "Memo", "desk/archive/2026/old.txt": "Old" }),
    check(folder) {
      assert.deepEqual([folder.list("desk"), folder.list("desk/archive/2026")], [["archive"], ["old.txt", "plan.txt"]]);
      assert.equal(folder.read("desk/archive/2026/plan.txt"), "Memo");
    },
  },
  people: {
    words: `In DB Browser for SQLite, open people.db. In the grid of the table people, change the town of Person 250 to
      Tromsø. Write the changes.`,
    prepare(folder) {
      const values = PEOPLE.map(([id, name, town]) => `(${id}, '${name}', '${town}')`).join();
      const create = "create table people (id integer primary key, name text, town text)";
      folder.sql("people.db", create, `insert into people values ${values}`);
    },
    check: (folder) =>
      assert.deepEqual(
        folder.sql("people.db", "select * from people"),
        PEOPLE.with(249, [250, "Person 250", "Tromsø"]),
      ),
  },
  merge: {
    words: `In Meld, compare ours.ini with theirs.ini. Give ours.ini the port that theirs.ini has, change nothing else, and
      save it.`,
    prepare: (folder) =>
      folder.write({ "ours.ini": "name=ours\n\nport=80\n", "theirs.ini": "name=theirs\n\nport=8443\n" }),
    check: (folder) =>
      assert.deepEqual(
        [folder.read("ours.ini"), folder.read("theirs.ini")],
        ["name=ours\n\nport=8443\n", "name=theirs\n\nport=8443\n"],
      ),
  },
  greeting: {
    words: `In IDLE, open greeting.py. Add the line # Привет 東京 at its end, and save it.`,
    prepare: (folder) => folder.write({ "greeting.py": "x = 1\n" }),
    check: (folder) => assert.equal(folder.read("greeting.py").trimEnd(), "x = 1\n# Привет 東京"),
  },
};
