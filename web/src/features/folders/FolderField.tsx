import { NativeSelect, type NativeSelectProps } from "@mantine/core";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";

const FolderNames = graphql(`query FolderNames { tenant { folders { id name } } }`);

export function useFolderOptions() {
  const folders = useGraphQuery(FolderNames, {}, { refetchInterval: false }).data?.tenant.folders ?? [];
  return folders.map(({ id, name }) => ({ value: id, label: name }));
}

/** Its value is empty for no folder. Where there are none, it is not drawn. */
export function FolderField(props: NativeSelectProps) {
  const options = useFolderOptions();
  if (options.length === 0) return null;
  return <NativeSelect label="Folder" data={[{ value: "", label: "No folder" }, ...options]} {...props} />;
}
