// Serves real applications from their npm and Debian packages.
import path from "node:path";
import { json } from "node:stream/consumers";
import { PYTHON_DOCS } from "../support/python-docs.js";
import lock from "../package-lock.json" with { type: "json" };

const PACKAGES = path.resolve(import.meta.dirname, "../node_modules");

/** An import map for a package and all that it depends on, which saves bundling them. */
function importMap(names) {
  const imports = {};
  const add = (name) => {
    const entry = import.meta.resolve(name);
    imports[name] = `/npm/${entry.slice(entry.lastIndexOf(`/${name}/`) + 1)}`;
    Object.keys(lock.packages[`node_modules/${name}`].dependencies ?? {})
      .filter((dependency) => !imports[dependency])
      .forEach(add);
  };
  names.forEach(add);
  return `<script type="importmap">${JSON.stringify({ imports })}</script>`;
}

/** Each editor's page has `modelText()`, which reads the editor's own model and not the DOM. */
const editorPage = (head, script) => `<!doctype html>${head}<div id="editor"></div>
  <script type="module">const place = document.querySelector("#editor"); ${script}</script>`;

const PROSEMIRROR = editorPage(
  `${importMap(["view", "state", "schema-basic", "keymap", "commands"].map((part) => `prosemirror-${part}`))}
  <link rel="stylesheet" href="/npm/prosemirror-view/style/prosemirror.css">`,
  `import { baseKeymap } from "prosemirror-commands";
  import { keymap } from "prosemirror-keymap";
  import { schema } from "prosemirror-schema-basic";
  import { EditorState } from "prosemirror-state";
  import { EditorView } from "prosemirror-view";
  const view = new EditorView(place, { state: EditorState.create({ schema, plugins: [keymap(baseKeymap)] }) });
  window.modelText = () => view.state.doc.textBetween(0, view.state.doc.content.size, "\\n");`,
);

const CODEMIRROR = editorPage(
  importMap(["codemirror"]),
  `import { basicSetup, EditorView } from "codemirror";
  const view = new EditorView({ parent: place, extensions: [basicSetup] });
  window.modelText = () => view.state.doc.toString();`,
);

const QUILL = editorPage(
  `<link rel="stylesheet" href="/npm/quill/dist/quill.snow.css"><script src="/npm/quill/dist/quill.js"></script>`,
  `const quill = new Quill(place, { theme: "snow" });
  window.modelText = () => quill.getText(0, quill.getLength() - 1);`,
);

const ORDERS_API = {
  openapi: "3.0.3",
  info: { title: "Orders", version: "1" },
  paths: {
    "/api/orders/{shop}": {
      post: {
        summary: "Place an order",
        parameters: [
          { name: "shop", in: "path", required: true, schema: { type: "string" } },
          { name: "speed", in: "query", schema: { type: "string", enum: ["slow", "fast"] } },
        ],
        requestBody: { content: { "application/json": { schema: { type: "object" } } } },
        responses: { 201: { description: "Placed" } },
      },
    },
  },
};

const SWAGGER_UI = `<!doctype html><link rel="stylesheet" href="/npm/swagger-ui-dist/swagger-ui.css"><div id="ui"></div>
  <script src="/npm/swagger-ui-dist/swagger-ui-bundle.js"></script>
  <script>SwaggerUIBundle({ url: "/openapi.json", dom_id: "#ui", validatorUrl: null })</script>`;

async function placeOrder(request, response) {
  const receipt = { method: request.method, url: request.url, order: await json(request) };
  response.writeHead(201, { "content-type": "application/json" }).end(JSON.stringify(receipt));
}

export const ROUTES = {
  "/npm/": { folder: PACKAGES },
  "/python/": { folder: PYTHON_DOCS },
  "/prosemirror": PROSEMIRROR,
  "/codemirror": CODEMIRROR,
  "/quill": QUILL,
  "/swagger-ui": SWAGGER_UI,
  "/openapi.json": { type: "application/json", body: JSON.stringify(ORDERS_API) },
  "/api/orders/north": placeOrder,
};
