// Selects the member of an ensemble that the graph shows.

import { IconButton } from '../controls';
import { memberCount, memberLabel, stepMember } from '../state/ui-state';
import type { Command } from './commands';

const MEMBER_COMMANDS = [
  { title: 'Previous Member', key: ',', icon: 'chevron-left', run: () => stepMember(-1) },
  { title: 'Next Member', key: '.', icon: 'chevron-right', run: () => stepMember(1) },
];

export const getMemberCommands = (): Command[] => (memberCount.value > 1 ? MEMBER_COMMANDS : []);

export function MemberSwitch() {
  if (!memberLabel.value) return null;
  const [previousButton, nextButton] = MEMBER_COMMANDS.map(({ title, icon, run }) => (
    <IconButton key={title} icon={icon} label={title} onClick={run} />
  ));
  return (
    <span
      class="member-switch"
      title="The graph and the inspector show one member. Predictions and scores are those of the whole ensemble"
    >
      {previousButton}
      <span aria-live="polite">{memberLabel.value}</span>
      {nextButton}
    </span>
  );
}
