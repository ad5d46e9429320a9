/* global chrome */
self.activations = [];
chrome.tabs.onActivated.addListener(({ tabId }) => self.activations.push(`tab ${tabId}`));
chrome.windows.onFocusChanged.addListener((id) => self.activations.push(`window ${id}`));
