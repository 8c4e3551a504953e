// Which of two models is better. Every outcome and number comes with the page: this only looks one up.

const pairs = JSON.parse(document.getElementById("pairs")?.textContent ?? "null");

function comparison({ protocol = Object.keys(pairs.verdicts)[0], kind = "", first, second }) {
  if (first === second) return "Choose two different models.";
  const isChosen = (place) => [first, second].includes(pairs.models[place]);
  const found = pairs.verdicts[protocol][kind]?.find(([, better, worse]) => isChosen(better) && isChosen(worse));
  if (!found) return "One of the two is not ranked on these tests. Choose other members, or another model.";
  const [outcome, better, worse, ...numbers] = found;
  const values = [outcome, pairs.models[better], pairs.models[worse], ...numbers];
  return pairs.sentences[outcome].replace(/{(\w+)}/g, (_, field) => values[pairs.fields.indexOf(field)]);
}
