import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { addField, readFrom } from "../kit/state.js";

ModuleRegistry.registerModules([AllCommunityModule]);

function addGrid(name, columnDefs, rowData, options) {
  return createGrid(addField(name, `<div style="width: 900px; height: 300px"></div>`), {
    columnDefs,
    rowData,
    ...options,
  });
}

const orders = Array.from({ length: 1000 }, (_, index) => ({
  order: `Order ${index + 1}`,
  customer: `Customer ${(index * 7) % 100}`,
  total: (index * 37) % 500,
}));
const columns = [{ field: "order" }, { field: "customer", editable: true }, { field: "total" }];

const picking = addGrid("Row", columns, orders, { rowSelection: { mode: "multiRow", headerCheckbox: false } });
readFrom("Row", () => picking.getSelectedRows().map((row) => row.order));

const sorting = addGrid("Sorting", columns, orders);
readFrom("Sorting", () => sorting.getColumnState().find((column) => column.sort)?.colId ?? null);

const editing = addGrid("Cell", columns, structuredClone(orders));
readFrom("Cell", () => editing.getDisplayedRowAtIndex(1).data.customer);

const cards = ["One", "Two", "Three", "Four", "Five"].map((card) => ({ card }));
const ordering = addGrid("Cards", [{ field: "card" }], cards, { rowDragManaged: true, rowDragEntireRow: true });
readFrom("Cards", () => cards.map((_, index) => ordering.getDisplayedRowAtIndex(index).data.card));
