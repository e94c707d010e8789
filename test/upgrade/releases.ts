/** Today's code must open the data folder of each of these. A new release is one more row. */
export const RELEASES = [{ version: "0.1.0", commit: "6baa468e1a122deeeb7a5ead1bf727edd337b153" }];
