import { DragDropContext, Draggable, Droppable } from "@hello-pangea/dnd";
import { render } from "../kit/react.jsx";
import { CARDS } from "../kit/state.js";

const Column = ({ id, cards, prefix }) => (
  <Droppable droppableId={id}>
    {(list) => (
      <section
        className="cards"
        aria-label={id}
        ref={list.innerRef}
        {...list.droppableProps}
        style={{ marginBottom: 30 }}
      >
        {cards.map((card, index) => (
          <Draggable key={card} draggableId={prefix + card} index={index}>
            {(item) => (
              <div className="card" ref={item.innerRef} {...item.draggableProps} {...item.dragHandleProps}>
                {card}
              </div>
            )}
          </Draggable>
        ))}
        {list.placeholder}
      </section>
    )}
  </Droppable>
);

function list({ name, value, set }) {
  const move = ({ source, destination }) =>
    destination && set(value.toSpliced(source.index, 1).toSpliced(destination.index, 0, value[source.index]));
  return (
    <DragDropContext onDragEnd={move}>
      <Column id={name} prefix={name} cards={value} />
    </DragDropContext>
  );
}

render(
  {
    Cards: list,
    Queue: list,
    Board: ({ value, set }) => (
      <DragDropContext
        onDragEnd={({ draggableId, destination }) =>
          destination?.droppableId === "Done" && set([...value, draggableId])
        }
      >
        <Column id="Open" prefix="" cards={CARDS.filter((card) => !value.includes(card))} />
        <Column id="Done" prefix="" cards={value} />
      </DragDropContext>
    ),
  },
  { initial: { Cards: CARDS, Queue: CARDS, Board: [] } },
);
