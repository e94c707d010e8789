/** Why a channel cannot be set up as asked. The message is for users and holds no secret. */
export class ChannelError extends Error {
  override readonly name = "ChannelError";
  readonly code: "invalid" | "refused" | "no_chat" | "several_chats";

  constructor(code: ChannelError["code"], message: string) {
    super(message);
    this.code = code;
  }
}
