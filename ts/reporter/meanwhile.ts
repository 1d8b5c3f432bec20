// What went on in the page while the steps ran.
import { call } from '../api/call';
import type { DigestNote, Event, Finding } from '../generated/types';

export const notesOf = (events: Event[], findings: Finding[]): Promise<DigestNote[]> =>
  call('digest_notes', { events, findings });

export const mostTelling = (notes: DigestNote[], count: number): DigestNote[] =>
  notes.filter(({ rank }) => rank < count);
