// Request handlers for a document that is open as text.

import { provideCompletions } from '../language-features/completion';
import { provideHover } from '../language-features/hover';
import { provideQuickFixes } from '../language-features/quick-fixes';
import type { WorkerSession } from '../worker-session';

interface TextPosition {
  readonly text: string;
  readonly offset: number;
}

export const languageFeatureHandlers = {
  provideHover: (session: WorkerSession, { text, offset }: TextPosition) =>
    provideHover(text, offset, session.createLoadContext()),

  provideCompletions: (session: WorkerSession, { text, offset }: TextPosition) =>
    provideCompletions(text, offset, session.createLoadContext()),

  provideQuickFixes: (session: WorkerSession, { text }: { text: string }) =>
    provideQuickFixes(text, session.createLoadContext()),
};
