import { Caller } from "../api/caller.ts";
import { api } from "../api/client.ts";
import { session, signOut } from "../api/session.ts";
import { Failure, Loading } from "../ui/states.tsx";
import { Layout } from "./layout.tsx";
import { Routes } from "./routes.tsx";
import { Gate, SignIn } from "./sign-in.tsx";

function SignedIn() {
  const me = api.useQuery("get", "/api/v1/me", undefined, { staleTime: Infinity });
  if (!me.data && !me.error) return <Loading />;
  if (!me.data) {
    return (
      <Gate title="freshet">
        <Failure answer={me} />
        <button type="button" onClick={() => signOut()}>
          Use another key
        </button>
      </Gate>
    );
  }
  return (
    <Caller value={me.data}>
      <Layout>
        <Routes />
      </Layout>
    </Caller>
  );
}

export function App() {
  const { key, refusal } = session.useValue();
  return key ? <SignedIn key={key} /> : <SignIn refusal={refusal} />;
}
