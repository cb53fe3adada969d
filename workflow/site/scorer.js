// Sphinx's own weights for a search hit, and then our order: definitions first, the gallery last.
var Scorer = {
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
  score: ([page, , anchor, , score]) => {
    if (page.startsWith("gallery/")) return score - 100;
    if (page === "docs/glossary") return score + (anchor ? 20 : -10);
    return score + (page.startsWith("docs/gradlearn") && !anchor ? -1 : 0);
  },
};
