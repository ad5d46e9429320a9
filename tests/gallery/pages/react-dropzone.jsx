import { useDropzone } from "react-dropzone";
import { render } from "../kit/react.jsx";

render({
  Upload({ set }) {
    const { getRootProps } = useDropzone({ onDrop: async ([file]) => set(`${file.name}: ${await file.text()}`) });
    return <div {...getRootProps({ role: "button", className: "cards" })}>Drop a file</div>;
  },
});
