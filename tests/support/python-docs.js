/** Python 3.11's manual, as Debian's python3.11-doc installs it: large pages that were not written for these tests. */
export const PYTHON_DOCS = process.env.PYTHON_DOCS ?? "/usr/share/doc/python3.11/html";
