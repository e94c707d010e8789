/** Fitted together on labelled headlines. `npm run bench -- stories --headlines FILE` scores a change. */
export const TUNING = {
  /** What these kinds of word weigh, where any other weighs 1. */
  number: 0.5,
  commonWord: 0.7,
  /** How fast a word's weight falls with its place in the item. */
  fading: 0.1,
  /** Rarity is reckoned as if this many more stories were known, so that a nearly empty window does not decide it. */
  unseenStories: 50,
  /** A story is compared with an item only if the weights of the item's terms that lead to it add up to this. */
  leastVotes: 0.65,
  /** The share of the best shared term that is not counted, since one word in common is often chance. */
  chance: 0.3,
  /** A smaller story is never joined on one shared word. */
  namedFrom: 6,
  /** How alike an item must be to a story of one item. */
  threshold: 0.4,
  /** The share of the threshold that is left for a very large story, whose words are a surer guide. */
  floor: 0.17,
  /** Among stories that are alike enough, the power of its size by which each is preferred. */
  pull: 0.45,
};
