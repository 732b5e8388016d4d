# A Renderer runs spec.workers copies of a pod template, and counts the frames that they finish.
apiVersion: skein.dev/v1alpha1
kind: ResourceInterpreter
metadata:
  name: renderers
spec:
  target: { apiVersion: example.com/v1, kind: Renderer }
  lua:
    interpretStatus: |
      function ReflectStatus(object)
        local status = object.status or {}
        return { workers = status.workers, frames = status.frames }
      end
    interpretHealth: |
      function InterpretHealth(object)
        return object.status ~= nil and object.status.workers == object.spec.workers
      end
    aggregateStatus: |
      function AggregateStatus(object, items)
        local workers, frames, parts = 0, 0, {}
        for _, item in ipairs(items or {}) do
          local status = item.status or {}
          workers = workers + (status.workers or 0)
          frames = frames + (status.frames or 0)
          table.insert(parts, item.clusterName .. "=" .. (status.frames or 0))
        end
        object.status = { workers = workers, frames = frames, byCluster = table.concat(parts, " ") }
        return object
      end
    interpretReplica: |
      local kube = require("kube")
      function GetReplicas(object)
        return object.spec.workers, kube.accuratePodRequirements(object.spec.template or {})
      end
    reviseReplica: |
      function ReviseReplica(object, replicas)
        object.spec.workers = replicas
        return object
      end
    interpretDependency: |
      local kube = require("kube")
      function GetDependencies(object)
        return kube.getPodDependencies(object.spec.template or {}, object.metadata.namespace)
      end
