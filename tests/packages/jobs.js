// A real job for each package. Each runs as a script of its own, under Node.js and under tabshell, in an empty folder.
// A job sees `require`, and what it returns is compared.

/* global require */

export const jobs = {
  async cheerio() {
    const { load } = await import("cheerio");
    const $ = load("<ul><li class=a>One &amp; a<li>Two</ul>");
    $("li").last().addClass("b").append("<i>!</i>");
    return [$("li.a").text(), $.html()];
  },
  async papaparse() {
    const [Papa, fs] = [require("papaparse"), require("fs")];
    fs.writeFileSync("big.csv", Papa.unparse(Array.from({ length: 20000 }, (_, id) => ({ id, name: `é, "${id}"` }))));
    const rows = [];
    const source = fs.createReadStream("big.csv", "utf8").pipe(Papa.parse(Papa.NODE_STREAM_INPUT, { header: true }));
    for await (const row of source) rows.push(row);
    return [rows.length, rows[19999], Papa.parse("a;b\n1;2", { dynamicTyping: true }).data];
  },
  async lodash() {
    const { default: _ } = await import("lodash");
    const debounced = await new Promise((resolve) => _.debounce(resolve, 5)("late"));
    const copy = _.cloneDeep({ bytes: Buffer.from("ab"), at: new Date(0) });
    return [
      _.groupBy([1.2, 1.7, 2.1], Math.floor),
      require("lodash/fp").map(String, [1]),
      debounced,
      copy,
      _.isBuffer(copy.bytes),
    ];
  },
  async dayjs() {
    const dayjs = require("dayjs");
    for (const plugin of ["utc", "timezone", "relativeTime"]) dayjs.extend(require(`dayjs/plugin/${plugin}`));
    require("dayjs/locale/de");
    const day = dayjs.utc("2024-02-29T12:00Z");
    return [day.add(1, "year").tz("Asia/Tokyo").locale("de").format("dddd D MMMM YYYY HH:mm"), day.from("2020-01-01")];
  },
  async exceljs() {
    const Excel = require("exceljs");
    const writer = new Excel.stream.xlsx.WorkbookWriter({ filename: "streamed.xlsx" });
    const sheet = writer.addWorksheet("Sales");
    for (let row = 1; row <= 2000; row++) sheet.addRow([`é${row}`, row * 1.5, { formula: `B${row}*2` }]).commit();
    await writer.commit();
    const book = await new Excel.Workbook().xlsx.readFile("streamed.xlsx");
    book.getWorksheet("Sales").getCell("D1").value = new Date(0);
    await book.xlsx.writeFile("again.xlsx");
    await book.csv.writeFile("again.csv", { dateUTC: true });
    const again = (await new Excel.Workbook().xlsx.readFile("again.xlsx")).worksheets[0];
    return [again.rowCount, again.getRow(1).values, require("fs").readFileSync("again.csv", "utf8").slice(0, 60)];
  },
  async pngjs() {
    const [{ PNG }, fs] = [require("pngjs"), require("fs")];
    const image = new PNG({ width: 300, height: 200 });
    image.data.forEach((_, index) => (image.data[index] = (index * index) % 251));
    await require("stream/promises").pipeline(image.pack(), fs.createWriteStream("a.png")).catch(String);
    const [streamed] = await require("events").once(fs.createReadStream("a.png").pipe(new PNG()), "parsed");
    const again = PNG.sync.read(PNG.sync.write(image));
    return [again.width, again.data.equals(image.data), streamed.equals(image.data)];
  },
  async turndown() {
    const { default: Turndown } = await import("turndown");
    return new Turndown({ headingStyle: "atx" }).turndown(
      "<h1>Hi</h1><ul><li><a href=/a>x</a> <b>y</b></ul><pre>z</pre>",
    );
  },
  async "axe-core"() {
    const { default: axe } = await import("axe-core");
    return [axe.version, axe.source.length, axe.getRules(["wcag2a"]).length];
  },
  async "js-yaml"() {
    const yaml = await import("js-yaml");
    return [yaml.load("a: &x [1, {b: 2.5}]\nc: *x\nd: |\n  é\n"), yaml.dump({ list: ["a: b", null] })];
  },
  async yaml() {
    const document = require("yaml").parseDocument("# note\na: 1\nb: !!binary aGk=\n");
    document.set("c", [true]);
    return [String(document), document.toJS()];
  },
  marked: async () => (await import("marked")).marked("# T\n\n| a |\n|---|\n| *b* |\n\n<https://a.test>"),
  "markdown-it": async () => require("markdown-it")({ linkify: true }).render("bücher.de and `code` &copy;"),
  async "csv-parse"() {
    const { parse } = await import("csv-parse");
    const parts = ['\ufeffa,b\r\n1,"x', '\ny"\r\n', "2,é"];
    const rows = await require("stream")
      .Readable.from(parts)
      .pipe(parse({ bom: true, columns: true }))
      .toArray();
    return [rows, require("csv-parse/sync").parse("1|2", { delimiter: "|", cast: true })];
  },
  async "csv-stringify"() {
    const { stringify } = await import("csv-stringify");
    return require("stream/consumers").text(stringify([{ a: 1, b: 'x,"y"' }], { header: true }));
  },
  async "date-fns"() {
    const [{ addBusinessDays, format }, { fr }] = [await import("date-fns"), require("date-fns/locale/fr")];
    return format(addBusinessDays(new Date(2024, 11, 20), 7), "PPPP", { locale: fr });
  },
  async luxon() {
    const { DateTime } = await import("luxon");
    const start = DateTime.fromISO("2024-03-09T12:00", { zone: "America/New_York" });
    return [start.plus({ days: 1 }).toISO(), start.setLocale("fr").toFormat("cccc d LLLL")];
  },
  async moment() {
    const moment = require("moment");
    moment.locale("es");
    return [moment.utc("2024-01-31").add(1, "month").format("LLLL"), moment.duration(90, "minutes").humanize()];
  },
  async zod() {
    const { z } = await import("zod");
    return z.object({ mail: z.email(), age: z.number().min(18) }).safeParse({ mail: "x", age: 3 }).error.issues;
  },
  async ajv() {
    const { default: Ajv } = await import("ajv");
    const check = new Ajv({ allErrors: true }).compile({
      type: "object",
      required: ["a"],
      properties: { b: { type: "integer" } },
    });
    return [check({ b: 1.5 }), check.errors];
  },
  async uuid() {
    const { v4, v5, v7, validate } = await import("uuid");
    return [v5("a.test", v5.DNS), validate(v4()), validate(v7())];
  },
  semver: async () => [
    require("semver").maxSatisfying(["1.2.3", "1.9.0", "2.0.0"], "^1.2"),
    require("semver/functions/inc")("1.2.3", "minor"),
  ],
  async jszip() {
    const [Zip, fs] = [require("jszip"), require("fs")];
    const zip = new Zip().file("é/a.txt", "text ".repeat(50000));
    await require("stream/promises").pipeline(
      zip.generateNodeStream({ compression: "DEFLATE" }),
      fs.createWriteStream("a.zip"),
    );
    const again = await Zip.loadAsync(fs.readFileSync("a.zip"));
    return [Object.keys(again.files), (await again.file("é/a.txt").async("string")).length];
  },
  async pako() {
    const [pako, zlib] = [await import("pako"), require("zlib")];
    return [String(zlib.gunzipSync(pako.gzip("é".repeat(9)))), pako.inflate(zlib.deflateSync("ab")).join()];
  },
  async "pdf-lib"() {
    const { PDFDocument } = await import("pdf-lib");
    const pdf = await PDFDocument.create({ updateMetadata: false });
    pdf.addPage([200, 100]).drawText("Total: 12 €");
    pdf.getForm().createTextField("name").setText("Ann");
    const again = await PDFDocument.load(await pdf.save());
    return [again.getPage(0).getSize(), again.getForm().getTextField("name").getText()];
  },
  async xml2js() {
    const { Builder, parseStringPromise } = require("xml2js");
    const tree = await parseStringPromise('<a x="1"><b>é</b><b><![CDATA[<c>]]></b></a>');
    return [tree, new Builder().buildObject(tree)];
  },
  async "fast-xml-parser"() {
    const { XMLParser } = await import("fast-xml-parser");
    return new XMLParser({ ignoreAttributes: false }).parse('<a x="1"><b>2</b><b>&lt;</b></a>');
  },
  handlebars: async () => require("handlebars").compile("{{#each a}}<{{this}}>{{/each}}")({ a: ["&", 2] }),
  async "iconv-lite"() {
    const { default: iconv } = await import("iconv-lite");
    const bytes = iconv.encode("日本語", "Shift_JIS");
    const stream = require("stream")
      .Readable.from([bytes.subarray(0, 3), bytes.subarray(3)])
      .pipe(iconv.decodeStream("Shift_JIS"));
    return [bytes.join(), (await stream.toArray()).join(""), iconv.decode(Buffer.from([0x80]), "win1252")];
  },
  async "jpeg-js"() {
    const jpeg = require("jpeg-js");
    const { data } = jpeg.encode({ width: 64, height: 64, data: Buffer.alloc(64 * 64 * 4, "abcde") }, 80);
    return [require("crypto").hash("md5", data), jpeg.decode(data).data.subarray(0, 8)];
  },
  async pixelmatch() {
    const { default: pixelmatch } = await import("pixelmatch");
    return pixelmatch(
      Buffer.alloc(400, 255),
      Buffer.alloc(400, 255).fill(Buffer.from([0, 0, 0, 255]), 0, 120),
      null,
      10,
      10,
    );
  },
  async qrcode() {
    const code = require("qrcode");
    await code.toFile("code.png", "https://a.test/é");
    const { data } = require("pngjs").PNG.sync.read(require("fs").readFileSync("code.png"));
    return [require("crypto").hash("md5", data), await code.toString("hi", { type: "svg" })];
  },
  diff: async () => (await import("diff")).createPatch("a", "one\ntwo\n", "one\n2\n"),
  "decimal.js": async () => new (require("decimal.js"))("0.1").plus("0.2").sqrt().toFixed(15),
  async mammoth() {
    const { Document, HeadingLevel, Packer, Paragraph } = require("docx");
    const children = [new Paragraph({ text: "Tïtle", heading: HeadingLevel.HEADING_1 }), new Paragraph("Body")];
    require("fs").writeFileSync("a.docx", await Packer.toBuffer(new Document({ sections: [{ children }] })));
    return (await require("mammoth").convertToHtml({ path: "a.docx" })).value;
  },
  async docx() {
    const { Document, Packer, Paragraph } = await import("docx");
    const bytes = await Packer.toBuffer(new Document({ sections: [{ children: [new Paragraph("é")] }] }));
    return (await require("jszip").loadAsync(bytes)).file("word/document.xml").async("string");
  },
  "sanitize-html": async () =>
    require("sanitize-html")('<p style="color:red" onclick=x>a<script>b</script>', {
      allowedAttributes: { p: ["style"] },
    }),
  async linkedom() {
    const { document } = (await import("linkedom")).parseHTML("<html><body><p id=a>x</p></body></html>");
    document.querySelector("#a").after(document.createElement("hr"));
    return document.toString();
  },
  async commander() {
    const { Command } = await import("commander");
    const program = new Command("tool").option("-n, --count <n>", "how many", Number).argument("<file>");
    program.parse([...process.argv, "-n", "3", "a.csv"]);
    return [program.opts(), program.args, program.helpInformation()];
  },
  async "readable-stream"() {
    const [{ Transform }, { promises, Readable }, zlib] = [
      require("readable-stream"),
      require("stream"),
      require("zlib"),
    ];
    const upper = new Transform({ transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()) });
    return promises.pipeline(
      Readable.from(["a", "b"]),
      upper,
      zlib.createGzip(),
      zlib.createGunzip(),
      require("stream/consumers").text,
    );
  },
  async xlsx() {
    const { readFile, utils, writeFile } = require("xlsx");
    const book = utils.book_new();
    utils.book_append_sheet(book, utils.json_to_sheet([{ name: "é", total: 1.5 }]), "Sales");
    return ["a.xlsx", "a.xls", "a.ods"].map(
      (name) => (writeFile(book, name), utils.sheet_to_json(readFile(name).Sheets.Sales)),
    );
  },
  async fflate() {
    const { strFromU8, strToU8, unzipSync, zipSync } = await import("fflate");
    return strFromU8(unzipSync(zipSync({ "a/b.txt": strToU8("é".repeat(99)) }))["a/b.txt"]);
  },
  async "adm-zip"() {
    const Zip = require("adm-zip");
    const zip = new Zip();
    zip.addFile("a/b.txt", Buffer.from("é".repeat(99)));
    zip.writeZip("a.zip");
    new Zip("a.zip").extractAllTo("out");
    return require("fs").readFileSync("out/a/b.txt", "utf8");
  },
  async jimp() {
    const { Jimp } = await import("jimp");
    await new Jimp({ width: 40, height: 20, color: 0xff8800ff })
      .rotate(90)
      .resize({ w: 10 })
      .greyscale()
      .write("a.png");
    const image = await Jimp.read("a.png");
    return [image.width, image.height, image.getPixelColor(5, 5), (await image.getBuffer("image/jpeg")).length];
  },
  async pdfkit() {
    const pdf = new (require("pdfkit"))();
    const file = pdf.pipe(require("fs").createWriteStream("a.pdf"));
    pdf.font("Times-Roman").text("word ".repeat(3000)).end();
    await require("stream/promises").finished(file);
    return (await require("pdf-lib").PDFDocument.load(require("fs").readFileSync("a.pdf"))).getPageCount();
  },
  async unpdf() {
    const pdf = await require("pdf-lib").PDFDocument.create();
    pdf.addPage().drawText("Invoice 42");
    return (await import("unpdf")).extractText(await pdf.save());
  },
  async htmlparser2() {
    const { DomUtils, parseDocument, parseFeed } = await import("htmlparser2");
    return [
      DomUtils.textContent(parseDocument("<p>a &eacute;<br>b")),
      parseFeed("<rss><channel><item><title>T</title></item></channel></rss>"),
    ];
  },
  "node-html-parser": async () =>
    (await import("node-html-parser"))
      .parse("<ul><li id=a>x &amp; y<li>z</ul>")
      .querySelectorAll("li")
      .map((it) => it.text),
  json5: async () => (await import("json5")).default.parse("{ a: 0x10, /* note */ b: ['c',], }"),
  "smol-toml": async () => (await import("smol-toml")).parse('a = 1979-05-27T07:32:00Z\n[[b]]\nc = "é"'),
  ini: async () => require("ini").stringify(require("ini").parse("a=1\n[b.c]\nd[]=2\nd[]=3")),
  "fuse.js": async () =>
    new (await import("fuse.js")).default(["apple", "apricot", "pear"], { includeScore: true }).search("aple"),
  mathjs: async () => (await import("mathjs")).evaluate(["5 cm to inch", "det([1, 2; 3, 4])", "sqrt(-4)"]).map(String),
  "chrono-node": async () =>
    (await import("chrono-node")).parseDate("next Friday at 4pm UTC", new Date("2024-03-05T12:00Z")),
  rrule: async () => require("rrule").rrulestr("DTSTART:20240131T090000Z\nRRULE:FREQ=MONTHLY;BYDAY=-1FR;COUNT=3").all(),
  async ejs() {
    require("fs").writeFileSync("row.ejs", "<li><%= name %>");
    require("fs").writeFileSync("list.ejs", "<% for (const name of names) { %><%- include('row', { name }) %><% } %>");
    return (await import("ejs")).default.renderFile("list.ejs", { names: ["<a>", "b"] });
  },
  "highlight.js": async () =>
    (await import("highlight.js")).default.highlightAuto("SELECT a FROM b WHERE c = 'd';").value,
  "libphonenumber-js": async () =>
    (await import("libphonenumber-js")).parsePhoneNumber("020 7946 0018", "GB").formatInternational(),
  async "tar-stream"() {
    const [tar, zlib, fs, { pipeline }] = [
      require("tar-stream"),
      require("zlib"),
      require("fs"),
      require("stream/promises"),
    ];
    const [pack, extract, found] = [tar.pack(), tar.extract(), []];
    pack.entry({ name: "a.txt" }, "é".repeat(50000));
    pack.finalize();
    await pipeline(pack, zlib.createGzip(), fs.createWriteStream("a.tgz"));
    fs.createReadStream("a.tgz").pipe(zlib.createGunzip()).pipe(extract);
    for await (const entry of extract)
      found.push([entry.header.name, (await require("stream/consumers").text(entry)).length]);
    return found;
  },
  async "@faker-js/faker"() {
    const { faker } = await import("@faker-js/faker");
    faker.seed(1);
    return [faker.person.fullName(), faker.finance.iban(), faker.string.uuid()];
  },
};
