import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, statfsSync } from "node:fs";

const ROOMY = "size=2g";

/** Puts a tmpfs on the folder. Undefined where this user may not mount one. */
export function mountDisk(folder: string) {
  mkdirSync(folder, { recursive: true });
  if (spawnSync("mount", ["-t", "tmpfs", "-o", `${ROOMY},mode=700`, "tmpfs", folder]).status !== 0) return undefined;
  const resize = (size) => spawnSync("mount", ["-o", `remount,${size}`, folder]).status === 0;
  return {
    /** Shrinks it to what it holds. The kernel refuses if it has grown since it was measured. */
    fill() {
      for (let attempt = 0; attempt < 100; attempt++) {
        const { blocks, bfree, bsize } = statfsSync(folder);
        if (resize(`size=${(blocks - bfree) * bsize}`)) return;
      }
      throw new Error(`Could not shrink ${folder}`);
    },
    free: () => resize(ROOMY),
    unmount: () => execFileSync("umount", ["--lazy", folder]),
  };
}
