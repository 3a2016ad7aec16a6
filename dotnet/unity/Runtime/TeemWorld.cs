using System;
using System.Collections.Generic;
using Teem.Hosting;
using UnityEngine;

namespace Teem
{
    /// <summary>
    /// Steps and draws the animals of a scene, whose colliders are their level. It is open while it is enabled.
    /// </summary>
    // It runs early, so that other scripts find their groups in Start, and see this frame's animals in LateUpdate.
    [AddComponentMenu("Teem/Teem World"), DisallowMultipleComponent, DefaultExecutionOrder(-100)]
    public sealed class TeemWorld : MonoBehaviour
    {
        private static readonly List<TeemWorld> Enabled = new();

        [Tooltip("The file that has the species.")]
        public TeemPack pack;

        [Tooltip("Begin with the habitat and the animals that the pack has, and not with an empty world.")]
        public bool opensPack;

        public long seed;

        [Tooltip("A 2D world lies in the XY plane, has 2D colliders as its level, and is drawn as sprites.")]
        public View view;

        [Tooltip("The animals keep still, and are drawn as ever.")]
        public bool paused;

        [Header("Level"), Tooltip("Colliders on these layers are solids.")]
        public LayerMask levelLayers = Physics.DefaultRaycastLayers;

        [Tooltip("Solids on these layers get perches on their ledges, ridges and tops.")]
        public LayerMask perchLayers = ~0;

        [Tooltip("Colliders are looked for within this many meters of the camera, or else of this object."), Min(1)]
        public float levelRadius = 10000;

        [Tooltip("The seconds between looks at new colliders, and at those that have no rigid body."), Min(0)]
        public float scanInterval = 0.25f;

        [Tooltip("Without this, animals stay over the level's boxes, meshes and terrains.")]
        public bool hasBounds;

        public Bounds bounds = new(new Vector3(0, 25, 0), new Vector3(100, 50, 100));

        [Tooltip("Animals that leave the bounds come in again at the far side.")]
        public bool wraps;

        [Header("Observer"), Tooltip("It chooses the levels of detail. By default, the main camera.")]
        public Camera observer;

        [Tooltip("This near the camera nothing slows, in meters. Twice as far, all sleep."), Min(1)]
        public float viewDistance = 200;

        [Tooltip("Populations arrive and leave outside the view, or beyond this. 0 is the view distance."), Min(0)]
        public float sightDistance;

        [Tooltip("A tick does no more work than this many near animals. Far and unseen ones give way. 0 is no limit."), Min(0)]
        public int budget;

        [Header("Weather"), Tooltip("In meters a second."), Range(0, 30)]
        public float windSpeed;

        [Tooltip("Where it comes from, in degrees clockwise from +Z. 270 blows toward +X."), Range(0, 360)]
        public float windDirection = 270;

        [Tooltip("Animals keep their hours, and some roost at night.")]
        public bool hasDay;

        [Range(0, 24)]
        public float hour = 12;

        [Tooltip("The seconds that a whole day takes."), Min(1)]
        public float dayLength = 86400;

        private readonly HashSet<string> _thingsOfPack = new();
        private Roster _roster;
        private LevelScanner _level;
        private Surroundings _applied;
        private bool _isDueToOpen;

        /// <summary>It is raised for each event of the last step.</summary>
        public event Action<WorldEvent> Happened;

        /// <summary>
        /// It is null before Start, and while the component is disabled. <see cref="Load"/> replaces it.
        /// </summary>
        public World World { get; private set; }

        /// <summary>Why the world didn't open, or why a field was turned down, or null.</summary>
        [field: NonSerialized]
        public string Error { get; private set; }

        internal ThingRegistry Registry { get; private set; }

        internal Painter Painter { get; private set; }

        internal List<TeemWater> Waters { get; } = new();

        private Camera Viewer => observer != null ? observer : Camera.main;

        /// <summary>
        /// Takes in the colliders and components that were enabled just now, without waiting for LateUpdate.
        /// </summary>
        public void Synchronize()
        {
            if (_isDueToOpen) Open();
            if (World != null) Gather(scansNow: true);
        }

        /// <summary>Frightens the animals within a radius once.</summary>
        public void Startle(Vector3 at, float radius) => OpenWorld().Startle(PlaceOf(at), radius);

        /// <summary>The world as it stands, without the bodies that the pack has.</summary>
        public byte[] Save() => OpenWorld().Save(withBodies: false);

        /// <summary>
        /// Goes on from a save. Put the scene's own objects back first. If it throws, nothing has changed.
        /// </summary>
        public void Load(byte[] save)
        {
            OpenWorld();
            World loaded = World.Open(save, Axes.Unity);
            try
            {
                loaded.AddSpecies(pack.bytes);
            }
            catch (TeemException)
            {
                loaded.Dispose();
                throw;
            }
            Close();
            _applied = new Surroundings(this);
            Begin(loaded);
            Gather(scansNow: true);
            Registry.RemoveUnclaimed(_thingsOfPack);
        }

        /// <summary>What is wrong with its setup.</summary>
        public IEnumerable<string> Warnings()
        {
            if (Error != null) yield return Error;
            if (pack == null) yield return "It has no pack. Choose presets, which is in the teem package.";
            if (levelLayers.value == 0)
                yield return "No layer is part of the level, so animals pass through everything.";
            if (Viewer == null) yield return "There is no main camera. Tag one, or choose an Observer.";
            if (view != View.ThreeD && !hasBounds && !opensPack)
                yield return "Without bounds, animals may leave the screen.";
        }

        /// <summary>In 2D an object's depth means nothing, and is replaced.</summary>
        internal Vector3d PlaceOf(Vector3 point, double depth = double.NaN) =>
            new(point.x, point.y, World.View == View.ThreeD ? point.z : depth);

        internal bool Takes(TeemComponent component)
        {
            TeemWorld chosen = component.ChosenWorld();
            return (chosen != null ? chosen : Enabled[0]) == this;
        }

#if UNITY_EDITOR
        private void Reset() =>
            pack = UnityEditor.AssetDatabase.LoadAssetAtPath<TeemPack>("Packages/com.teem.animals/presets.teempack");
#endif

        private void OnEnable()
        {
            Enabled.Add(this);
            _isDueToOpen = true;
        }

        private void Start()
        {
            if (_isDueToOpen) Synchronize();
        }

        private void LateUpdate()
        {
            if (_isDueToOpen) Synchronize();
            if (World is not { } stepped) return;
            Gather(scansNow: false);
            if (!paused)
            {
                stepped.Step(Time.deltaTime);
                // A listener may load a save or disable this component.
                foreach (WorldEvent each in stepped.ReadEvents())
                {
                    if (World == stepped) _roster.Tell(each);
                    if (World == stepped) Happened?.Invoke(each);
                }
            }
            _roster?.AfterStep();
            Painter?.Draw(Viewer);
        }

        private void OnDisable()
        {
            Enabled.Remove(this);
            _isDueToOpen = false;
            Close();
        }

        private void OnDrawGizmosSelected()
        {
            if (hasBounds) Gizmos.DrawWireCube(bounds.center, bounds.size);
        }

        private World OpenWorld()
        {
            if (_isDueToOpen) Synchronize();
            return World
                ?? throw new InvalidOperationException($"the Teem World isn't open: {Error ?? "enable it first"}");
        }

        private void Open()
        {
            (_isDueToOpen, Error, _applied) = (false, null, default);
            var options = new WorldOptions { Axes = Axes.Unity, Seed = seed, View = view, ViewDistance = viewDistance };
            try
            {
                if (pack == null)
                    throw new TeemException("it has no pack; choose presets, which is in the teem package");
                Begin(opensPack ? World.Open(pack.bytes, Axes.Unity) : World.Create(pack.bytes, options));
                _thingsOfPack.Clear();
                _thingsOfPack.UnionWith(Registry.Unclaimed);
            }
            catch (Exception error) when (error is TeemException or DllNotFoundException)
            {
                Report(error);
            }
        }

        private void Begin(World opened)
        {
            (World, Registry) = (opened, new ThingRegistry(opened));
            (_roster, _level, Painter) = (new Roster(this), new LevelScanner(this), new Painter(opened, gameObject));
        }

        private void Gather(bool scansNow)
        {
            Camera viewer = Viewer;
            Vector3 center = (viewer != null ? viewer.transform : transform).position;
            try
            {
                World.Observer = viewer != null ? PlaceOf(center) : null;
                if (viewer != null) LookThrough(viewer);
                var (before, now) = (_applied, new Surroundings(this));
                _applied = now;
                now.ApplyChanges(before, World);
            }
            catch (TeemException error)
            {
                Report(error);
            }
            // A new group may have come with the colliders that it is to start on.
            _level.Update(center, scansNow || _roster.HasNewcomers());
            _roster.Update();
            _roster.BeforeStep();
        }

        private void LookThrough(Camera viewer)
        {
            double diagonal = Math.Sqrt(1 + (viewer.aspect * viewer.aspect));
            double angle = Math.Atan(Math.Tan(viewer.fieldOfView * Math.PI / 360) * diagonal) * 360 / Math.PI;
            if (World.View != View.ThreeD) World.SetSight(null, 0, viewer.orthographicSize * diagonal);
            else World.SetSight(viewer.orthographic ? null : viewer.transform.forward.ToTeem(), angle, sightDistance);
        }

        private void Close()
        {
            _roster?.Clear();
            Painter?.Dispose();
            World?.Dispose();
            (World, Registry, Painter, _roster, _level) = (null, null, null, null, null);
        }

        private void Report(Exception error)
        {
            if (Error != error.Message) Debug.LogError($"teem: {name}: {error.Message}", this);
            Error = error.Message;
        }
    }
}
