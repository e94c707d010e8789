import type { ReactNode } from "react";
import { signIn } from "../api/session.ts";
import { Input } from "../ui/form.tsx";
import { Card } from "../ui/page.tsx";
import { Callout } from "../ui/states.tsx";

export function Gate({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="gate">
      <img src="/assets/icon.svg" alt="" width={44} height={44} />
      <h1>{title}</h1>
      <Card>{children}</Card>
    </main>
  );
}

export function SignIn({ refusal }: { refusal: string | undefined }) {
  return (
    <Gate title="Sign in to freshet">
      <form className="stack" action={(entries) => signIn(String(entries.get("key")).trim())}>
        <Input
          label="API key"
          name="key"
          type="password"
          autoComplete="current-password"
          required
          autoFocus
          hint={
            <>
              <code>freshet up</code> prints one, and <code>freshet keys create</code> makes more. It is kept in this
              browser until you sign out.
            </>
          }
        />
        {refusal && <Callout>{refusal}</Callout>}
        <button type="submit" className="primary">
          Sign in
        </button>
      </form>
    </Gate>
  );
}
