export const TITLE = "Harbour board delays the sea wall again";

export const SENTENCES = [
  "The harbour board voted on Tuesday to put off the new sea wall until the spring, after engineers found soft clay under the old quay.",
  "The wall is meant to protect 340 homes in Eastwick, which flooded twice last winter.",
  "The board's chair said that the cost had risen to $12 million, and that nobody could yet say who would pay.",
  "Residents who had come to the meeting asked why the ground had not been tested before the plans were drawn.",
  "The next meeting is in March, when the engineers will bring two cheaper designs for the members to choose from.",
  "Until then, sandbags can be collected from the depot behind the fish market on any weekday morning.",
];

export const TEXT = SENTENCES.join(" ");
