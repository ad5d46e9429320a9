/**
 * Maps the items in order, with only so many under way at a time.
 * @template T, R @param {T[]} items @param {number} width @param {(item: T) => Promise<R>} work
 */
export async function mapAbreast(items, width, work) {
  /** @type {R[]} */
  const results = [];
  const queue = items.entries();
  const lane = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: width }, lane));
  return results;
}
