import { hash } from "node:crypto";

export default async ({ url, landscape }) => {
  const { playwright: page } = await browser.tabs.new();
  const response = await page.goto(url);
  if (!response.ok()) throw new Error(`${url} answered ${response.status()}`);

  // The hash keeps apart addresses that differ only in their query, or in punctuation.
  const { hostname, pathname } = new URL(page.url());
  const words = `${hostname}${pathname}`.match(/\w+/g).join("-").slice(0, 100);
  const file = `pdfs/${words}-${hash("sha256", url).slice(0, 8)}.pdf`;
  await page.pdf({ path: file, landscape, printBackground: true });
  return { title: await page.title(), file };
};
