import { Component, type ReactNode } from "react";
import { Page } from "../ui/page.tsx";
import { Callout } from "../ui/states.tsx";

/** Keeps the navigation alive when one page fails to render. */
export class CrashGuard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Page title="This page cannot be shown">
        <Callout>{this.state.error.message}</Callout>
      </Page>
    );
  }
}
