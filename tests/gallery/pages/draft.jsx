import "draft-js/dist/Draft.css";
import { ContentState, Editor, EditorState } from "draft-js";
import { useEffect, useState } from "react";
import { render } from "../kit/react.jsx";

/** As in Wagtail, the form gets the editor's text only once typing has paused. */
function useEditor() {
  const [editorState, onChange] = useState(() =>
    EditorState.createWithContent(ContentState.createFromText("Old text\nSecond line")),
  );
  const [saved, save] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => save(editorState.getCurrentContent().getPlainText()), 250);
    return () => clearTimeout(timer);
  }, [editorState]);
  return [
    <div className="editor" style={{ width: 320 }}>
      <Editor editorState={editorState} onChange={onChange} />
    </div>,
    saved,
  ];
}

render({
  Article({ set }) {
    const [editor, saved] = useEditor();
    useEffect(() => set(saved), [saved]);
    return editor;
  },
  Post({ set }) {
    const [editor, saved] = useEditor();
    return (
      <form onSubmit={(event) => (event.preventDefault(), set(saved))}>
        {editor}
        <button>Publish</button>
      </form>
    );
  },
});
