apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: catalogs.capacity.berth.dev
spec:
  group: capacity.berth.dev
  scope: Cluster
  names: {kind: Catalog, plural: catalogs, singular: catalog}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Expires, type: string, jsonPath: .expires}
      schema:
        openAPIV3Schema:
          description: What berth-capacity may buy, and at what prices. Only it writes this, and an edit changes nothing that it does.
          type: object
          required: [spec, expires]
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-map-type: atomic}
            expires: {description: It is put off while berth-capacity runs., type: string, format: date-time}
