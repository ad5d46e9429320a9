/**
 * Takes a row's samples in rounds. Each contender has one turn a round, and the order rotates, so that a drift in the
 * machine's speed falls on all alike. A contender that fails or answers wrongly gets a `failure` and no figures.
 */
export async function measure(row, contenders, rounds, field) {
  const results = Object.fromEntries(contenders.map(({ name }) => [name, { samples: [] }]));
  for (let round = 0; round < row.turns(rounds); round++) {
    for (const index of contenders.keys()) {
      const contender = contenders[(index + round) % contenders.length];
      if (results[contender.name].failure) continue;
      try {
        results[contender.name].samples.push(...(await row.turn(contender, field)));
      } catch (error) {
        results[contender.name] = { failure: error.message };
      }
    }
  }
  return results;
}
