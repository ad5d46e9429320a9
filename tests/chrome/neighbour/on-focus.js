/* global chrome */
addEventListener("focusin", ({ target }) => {
  if (target.name !== "managed") return;
  const menu = Object.assign(document.createElement("iframe"), { src: chrome.runtime.getURL("menu.html") });
  document.body.append(menu);
  chrome.runtime.onMessage.addListener((_message, _sender, reply) => reply(menu.remove()));
});
