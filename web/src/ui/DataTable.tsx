import { Button, Table, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";
import type { History } from "../api/queries";
import { Loaded } from "./Loaded";
import { Nothing } from "./Page";

interface Props<T> extends Pick<History<T>, "more"> {
  query: { data?: T[]; error: unknown };
  label: string;
  empty: ReactNode;
  id: (row: T) => string | number;
  columns: Record<string, (row: T) => ReactNode>;
  actions?: (row: T) => ReactNode;
}

export function DataTable<T>({ query, more, label, empty, id, columns, actions }: Props<T>): ReactNode {
  const table = (rows: T[]): ReactNode => (
    <div className="panel scroller" role="group" aria-label={label} tabIndex={0}>
      <Table className="cards" horizontalSpacing="md" verticalSpacing="xs">
        <Table.Thead bg="var(--sunken)">
          <Table.Tr>
            {Object.keys(columns).map((heading) => (
              <Table.Th key={heading}>{heading}</Table.Th>
            ))}
            {actions && (
              <Table.Th>
                <VisuallyHidden>Actions</VisuallyHidden>
              </Table.Th>
            )}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={id(row)}>
              {Object.entries(columns).map(([heading, cell]) => (
                <Table.Td key={heading} data-heading={heading} style={{ whiteSpace: "nowrap" }}>
                  <div>{cell(row)}</div>
                </Table.Td>
              ))}
              {actions && (
                <Table.Td ta="end" style={{ whiteSpace: "nowrap" }}>
                  <div>{actions(row)}</div>
                </Table.Td>
              )}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
  return (
    <>
      <Loaded query={query}>{(rows) => (rows.length > 0 ? table(rows) : <Nothing>{empty}</Nothing>)}</Loaded>
      <More onClick={more} />
    </>
  );
}

/** A cell's text that may wrap. */
export function Long({ children }: { children: ReactNode }): ReactNode {
  return children && <span className="long">{children}</span>;
}

export function More({ onClick }: { onClick?: () => void }): ReactNode {
  return (
    onClick && (
      <Button variant="default" size="xs" onClick={onClick} mx="auto">
        Show older
      </Button>
    )
  );
}

export function RowButton(props: { onClick: () => void; "aria-label": string; children: ReactNode }): ReactNode {
  return <Button variant="default" size="compact-xs" ml={6} {...props} />;
}
