// View models of a document's table.

import type { SplitName } from '../data/split/split';
import type { ColumnType, DataSpec } from '../document/schema';
import type { EditCommand } from '../editing/commands';
import type { ColumnRole, SplitKeySettings } from '../editing/setting-edits';
import type { Diagnostic } from '../util/diagnostics';

/** A histogram with its formatted bounds, or the most frequent of `distinctCount` values. */
export type DistributionView =
  | { readonly binCounts: readonly number[]; readonly min: string; readonly max: string }
  | { readonly values: readonly { label: string; fraction: number }[]; readonly distinctCount: number };

export interface ColumnView {
  readonly name: string;
  readonly type: ColumnType;
  /** Why the column has `type`, such as "leading zeros". */
  readonly typeEvidence: string;
  /** The type that inference gives. Set only if `data.types` or the stored weights override inference. */
  readonly inferredType?: ColumnType;
  /** The features or outputs that the column becomes. Undefined for an ignored column. */
  readonly encodingSummary?: string;
  /** The sentinel values that are read as missing. */
  readonly missingCodes: readonly string[];
  readonly role: ColumnRole;
  /** Why the column was excluded automatically. */
  readonly exclusionReason?: string;
  readonly missingCount: number;
  readonly distribution: DistributionView;
  readonly preview: readonly string[];
}

export interface SplitView extends SplitKeySettings {
  /** The split in effect, and the reason for it. */
  readonly description: string;
}

export interface DatasetView {
  /** Undefined unless the table is a file. */
  readonly split?: SplitView;
  /** Undefined unless there are two classes. */
  readonly positiveClass?: { readonly index: number; readonly isExplicit: boolean };
  /** Whether the model is an imported classifier, whose classes the user may reorder. */
  readonly canNameClasses: boolean;
  /** Whether the target is numeric and has so few values that it suits both classification and regression. */
  readonly canSwitchTask: boolean;
  readonly name: string;
  /** Includes the rows without a target, which are in no split. */
  readonly rowCount: number;
  readonly rowCounts: Record<SplitName, number>;
  readonly columnCount: number;
  /** The target columns and the first of the other columns. */
  readonly columns: readonly ColumnView[];
  /** Automatically excluded columns, except empty columns, the group and an identifier in the first column. */
  readonly unexpectedExclusions: readonly { readonly name: string; readonly reason: string }[];
  /** The rows of an inline table that is small enough to edit. */
  readonly inlineRows?: DataSpec['rows'];
}

/** A button that applies an edit, or runs an `EditorAction`. */
export type TableFix = { readonly title: string } & (
  | { readonly command: EditCommand }
  | {
      readonly action:
        | 'findTable'
        | 'chooseData'
        | 'chooseTargets'
        | 'matchColumns'
        | 'nameClasses'
        | 'train'
        | 'trainFromScratch';
    }
);

/** How the table differs from the one that the weights were trained on, and the next steps. */
export interface TableChangeView extends Pick<Diagnostic, 'severity' | 'message'> {
  readonly fixes: readonly TableFix[];
}
