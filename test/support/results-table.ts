/**
 * Returns the cell texts of the Runs table or the leaderboard by column heading.
 * @param groupTitle Restricts the result to one group of columns.
 */
export const readTableColumns = (editor, groupTitle?: string) =>
  editor.locator('.results-table table').evaluate((table, expectedTitle) => {
    const [groups, headings, ...rows] = table.rows;
    const titles = [...groups.cells].flatMap((cell) => Array(cell.colSpan).fill(cell.textContent));
    return Object.fromEntries(
      [...headings.cells].flatMap(({ textContent }, index) =>
        !expectedTitle || titles[index] === expectedTitle
          ? [[textContent, rows.map(({ cells }) => cells[index].textContent)]]
          : [],
      ),
    );
  }, groupTitle);
