import {
  DndContext,
  PointerSensor,
  closestCenter,
  useDraggable,
  useDroppable,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { SortableContext, arrayMove, useSortable } from "@dnd-kit/sortable";
import { render } from "../kit/react.jsx";
import { CARDS } from "../kit/state.js";

function Card({ id, use }) {
  const { attributes, listeners, setNodeRef, transform, transition } = use({ id });
  const style = { transition, transform: transform && `translate(${transform.x}px, ${transform.y}px)` };
  return (
    <div className="card" ref={setNodeRef} style={style} {...attributes} {...listeners}>
      {id}
    </div>
  );
}

const list = (activationConstraint) =>
  function List({ value, set }) {
    const sensors = useSensors(useSensor(PointerSensor, { activationConstraint }));
    const move = ({ active, over }) => over && set(arrayMove(value, value.indexOf(active.id), value.indexOf(over.id)));
    return (
      <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={move}>
        <SortableContext items={value}>
          <div className="cards">
            {value.map((id) => (
              <Card key={id} id={id} use={useSortable} />
            ))}
          </div>
        </SortableContext>
      </DndContext>
    );
  };

const Done = () => (
  <section className="cards" aria-label="Done" ref={useDroppable({ id: "Done" }).setNodeRef} style={{ marginTop: 900 }}>
    Done
  </section>
);

render(
  {
    Cards: list({ distance: 8 }),
    Queue: list({ delay: 200, tolerance: 5 }),
    Board: ({ set }) => (
      <DndContext onDragEnd={({ active, over }) => set(over ? [active.id] : [])}>
        <Card id="Two" use={useDraggable} />
        <Done />
      </DndContext>
    ),
  },
  { initial: { Cards: CARDS, Queue: CARDS, Board: [] } },
);
