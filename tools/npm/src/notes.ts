/** What the module reports beside a result. It is only stored here, so no user code runs mid-call. */
export class Notes {
  readonly warnings: string[] = [];
  printed = "";
  /** The JSON of what a failed script had set. */
  partial: string | undefined;

  addWarning(message: string): void {
    this.warnings.push(message);
  }
}
