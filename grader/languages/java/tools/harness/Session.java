package rungrader;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One instance: it performs the grader's requests on a fresh copy of the student's classes. */
class Session {
    final CaseLoader loader;
    final Channel channel;
    final Handles handles = new Handles();

    Session(CaseLoader loader, Channel channel) {
        this.loader = loader;
        this.channel = channel;
    }

    /** Performs a request, and returns the reply. */
    Map<String, Object> perform(Map<String, Object> request) {
        List<?> classes = (List<?>) request.getOrDefault("classes", List.of());
        Map<String, Object> reply;
        Target target = null;
        try {
            target = request.containsKey("on") ? target(request) : null;
            Object result = result(request, target);
            reply = Json.object("returned", ResultEncoder.toJson(result, handles, classes));
            if (Boolean.TRUE.equals(request.get("keep"))) {
                reply.put("kept", handles.keep(result));
            }
            if (result != null && target != null && target.resultType != null) {
                handles.declare(result, target.resultType);
            }
        } catch (Throwable error) {
            reply = ErrorReplies.describe(error, loader);
        }
        List<Object> after = new ArrayList<>();
        for (Object index : (List<?>) request.getOrDefault("watch", List.of())) {
            boolean wasCalled = target != null && target.arguments != null;
            Object argument = wasCalled ? target.arguments[((Long) index).intValue()] : null;
            after.add(ResultEncoder.toJson(argument, handles, classes));
        }
        reply.put("after", after);
        return reply;
    }

    /** Returns the object or class whose member a request names. */
    private Target target(Map<String, Object> request) throws ClassNotFoundException, IOException, MissingException {
        String wanted = (String) request.get("wanted");
        if (request.get("on") != null) {
            Object receiver = handles.get(request.get("on"));
            return new Target(handles, receiver.getClass(), receiver, wanted);
        }
        String name = (String) request.get("name");
        String module = (String) request.get("module_class");
        ClassFinder classes = new ClassFinder(loader);
        if (name.contains(".") || constructs(request)) {
            return new Target(handles, classes.findClass(name.split("\\.")[0], module), null, wanted);
        }
        return new Target(handles, classes.findOwner(name, module), null, wanted);
    }

    /** Does what the request's `op` says, and returns the result before encoding. */
    private Object result(Map<String, Object> request, Target target) throws Exception {
        List<?> args = (List<?>) request.get("args");
        String name = (String) request.getOrDefault("name", "");
        String member = name.substring(name.lastIndexOf('.') + 1);
        switch ((String) request.get("op")) {
            case "call":
                channel.type((String) request.get("stdin"));
                return constructs(request) ? target.construct(args) : target.call(member, args);
            case "get":
                return target.get(member);
            case "set":
                target.set(member, args);
                return null;
            case "read":
                return new ArgumentConverter(handles, new TypeBindings()).convert(args.get(0), Object.class);
            default:
                throw new IllegalArgumentException("Unknown request: " + request.get("op"));
        }
    }

    /** Returns whether the request is a call of a constructor. */
    private static boolean constructs(Map<String, Object> request) {
        return Boolean.TRUE.equals(request.get("constructs"));
    }
}
