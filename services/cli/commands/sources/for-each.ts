import { withoutSecrets } from "../../../../schemas/address-secrets.ts";
import { ApiError } from "../../api-client.ts";
import { plain } from "../../plain.ts";

/** Does each in turn. One that the API refuses is reported, and the others are still done. */
export async function forEach<Input>(inputs: Input[], act: (input: Input) => Promise<unknown>): Promise<void> {
  for (const input of inputs) {
    await act(input).catch((error) => {
      if (!(error instanceof ApiError) || inputs.length === 1 || error.status === 401) throw error;
      console.error(plain(`${withoutSecrets(String(input))}: ${error.message}`));
      process.exitCode = 1;
    });
  }
}
